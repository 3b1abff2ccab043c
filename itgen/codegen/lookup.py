"""The code that applies a lookup table: which loads cover a row, and which bits index it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from itgen.algebra.field import Field
from itgen.model.backends import Backend
from itgen.model.table import Table, Window

# Enough independent XOR chains to keep the load ports busy.
_XOR_CHAINS = 4


class Run(NamedTuple):
    """The words of a row that one load reads."""

    start: int
    words: int


class Read(NamedTuple):
    """Bits of the C expression `word` select among the rows that start `offset` words in."""

    offset: int
    word: str
    shift: int
    width: int


@dataclass(frozen=True)
class Lookup:
    """The windows of the low words repeat, and are read in a loop. Those above are read singly."""

    method: Table
    row_words: int
    runs: list[Run]
    sums: int
    single_reads: list[Read]
    repeated_reads: list[Read]
    repeats: int
    repeated_input_words: int
    repeated_table_words: int

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def scale_bits(self) -> int | None:
        """The logarithm of a row's bytes, if they are a power of two."""
        return self.row_words.bit_length() + 2 if self.row_words.bit_count() == 1 else None

    @property
    def merges(self) -> list[tuple[int, int]]:
        """The pairs of partial sums to add, as a tree that ends in the first."""
        steps = (1 << level for level in range(self.sums.bit_length() - 1))
        return [(into, into + step) for step in steps for into in range(0, self.sums, 2 * step)]


def lookup(field: Field, backend: Backend, method: Table) -> Lookup:
    row_words = method.row_words(field.degree)
    windows = method.windows(field.degree)
    period_bits = 64 if method.uneven else math.lcm(64, method.block)
    repeats = field.degree // period_bits if field.degree >= 2 * period_bits else 0
    repeated = [window for window in windows if repeats and window.position < period_bits]
    single = [window for window in windows if window.position >= repeats * period_bits]
    runs = _runs(field.words, row_words, backend.vector_words)
    return Lookup(
        method=method,
        row_words=row_words,
        runs=runs,
        sums=max(1, _XOR_CHAINS >> len(runs).bit_length() - 1),
        single_reads=[_read("w", window, row_words, field.words) for window in reversed(single)],
        repeated_reads=[_read("v", window, row_words, field.words) for window in repeated],
        repeats=repeats,
        repeated_input_words=period_bits // 64,
        repeated_table_words=row_words * sum(1 << window.width for window in repeated),
    )


def _runs(words: int, row_words: int, vector_words: int) -> list[Run]:
    """The fewest loads that cover `words`. They may read a row's padding, but never past it."""
    runs, start = [], 0
    while start < words:
        width = min(vector_words, 1 << (words - start - 1).bit_length())
        if start + width > row_words:
            width //= 2
        runs.append(Run(start, width))
        start += width
    return runs


def _read(array: str, window: Window, row_words: int, input_words: int) -> Read:
    index, shift = divmod(window.position, 64)
    word = f"{array}[{index}]"
    if shift + window.width > 64 and index + 1 < input_words:
        word, shift = f"{word} >> {shift} | {array}[{index + 1}] << {64 - shift}", 0
    # The paper's last window may reach past the last word, where there are no bits.
    return Read(window.first_row * row_words, word, shift, min(window.width, 64 - shift))
