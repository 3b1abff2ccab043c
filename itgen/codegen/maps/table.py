"""A lookup table: its rows, which loads cover a row, and which bits index it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.linear import LinearMap
from itgen.codegen.maps.rows import Run, covering_runs, image_words
from itgen.model.backends import Backend
from itgen.model.table import Table, Window

# Enough independent XOR chains to keep the load ports busy.
_XOR_CHAINS = 4


class Read(NamedTuple):
    """Bits of the C expression `word` select among the rows that start `offset` words in."""

    offset: int
    word: str
    shift: int
    width: int


@dataclass(frozen=True)
class Lookup:
    """The windows of the low words repeat, and are read in a loop. Those above are read singly."""

    row_words: int
    head_words: int
    runs: list[Run]
    sums: int
    single_reads: list[Read]
    repeated_reads: list[Read]
    repeats: int
    repeated_input_words: int
    repeated_table_words: int

    @property
    def scale_bits(self) -> int | None:
        """The logarithm of a row's bytes, if they are a power of two."""
        return self.row_words.bit_length() + 2 if self.row_words.bit_count() == 1 else None

    @property
    def tail_words(self) -> int:
        return self.row_words - self.head_words

    @property
    def merges(self) -> list[tuple[int, int]]:
        """The pairs of partial sums to add, as a tree that ends in the first."""
        steps = (1 << level for level in range(self.sums.bit_length() - 1))
        return [(into, into + step) for step in steps for into in range(0, self.sums, 2 * step)]


def lay_out(linear_map: LinearMap, method: Table) -> NDArray[np.uint64]:
    """Row v of a window is the image of v moved to that window's position."""
    input_bits, row_words = len(linear_map.images), method.row_words(linear_map.output_bits)
    images = image_words(linear_map, words=row_words)
    rows = np.zeros((method.rows(input_bits), row_words), dtype=np.uint64)
    for position, width, first in method.windows(input_bits):
        for bit, image in enumerate(images[position : position + width]):
            filled = 1 << bit
            rows[first + filled : first + 2 * filled] = rows[first : first + filled] ^ image
    return arrange(rows, method, input_bits, linear_map.output_bits)


def arrange(
    rows: NDArray[np.uint64], method: Table, input_bits: int, output_bits: int
) -> NDArray[np.uint64]:
    """Whole rows in the order of memory: for each window, the rows' heads and then their tails."""
    head = method.head_words(output_bits)
    if head == rows.shape[1]:
        return rows
    windows = np.split(rows, [window.first_row for window in method.windows(input_bits)[1:]])
    parts = [part.ravel() for window in windows for part in (window[:, :head], window[:, head:])]
    padding = method.size_bytes(input_bits, output_bits) // 8 - rows.size
    return np.pad(np.concatenate(parts), (0, padding)).reshape(-1, rows.shape[1])


def code(method: Table, input_bits: int, output_bits: int, backend: Backend) -> Lookup:
    row_words, input_words = method.row_words(output_bits), -(-input_bits // 64)
    windows = method.windows(input_bits)
    period_bits = 64 if method.uneven else math.lcm(64, method.block)
    repeats = input_bits // period_bits if input_bits >= 2 * period_bits else 0
    repeated = [window for window in windows if repeats and window.position < period_bits]
    single = [window for window in windows if window.position >= repeats * period_bits]
    runs = covering_runs(-(-output_bits // 64), row_words, backend.vector_words)
    return Lookup(
        row_words=row_words,
        head_words=method.head_words(output_bits),
        runs=runs,
        sums=max(1, _XOR_CHAINS >> len(runs).bit_length() - 1),
        single_reads=[_read("w", window, row_words, input_words) for window in reversed(single)],
        repeated_reads=[_read("v", window, row_words, input_words) for window in repeated],
        repeats=repeats,
        repeated_input_words=period_bits // 64,
        repeated_table_words=row_words * sum(1 << window.width for window in repeated),
    )


def _read(array: str, window: Window, row_words: int, input_words: int) -> Read:
    index, shift = divmod(window.position, 64)
    word = f"{array}[{index}]"
    if shift + window.width > 64 and index + 1 < input_words:
        word, shift = f"{word} >> {shift} | {array}[{index + 1}] << {64 - shift}", 0
    # The paper's last window may reach past the last word, where there are no bits.
    return Read(window.first_row * row_words, word, shift, min(window.width, 64 - shift))
