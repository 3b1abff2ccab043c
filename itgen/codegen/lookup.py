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


@dataclass(frozen=True)
class Lookup:
    """A read is a C expression for the offset of a row, in words.

    The windows of the low words repeat, and are read in a loop; those above are read singly.
    """

    method: Table
    row_words: int
    runs: list[Run]
    sums: int
    single_reads: list[str]
    repeated_reads: list[str]
    repeats: int
    repeated_input_words: int
    repeated_table_words: int

    @property
    def name(self) -> str:
        return self.method.name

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


def _read(array: str, window: Window, row_words: int, input_words: int) -> str:
    word, shift = divmod(window.position, 64)
    bits = f"{array}[{word}] >> {shift}" if shift else f"{array}[{word}]"
    if shift + window.width > 64 and word + 1 < input_words:
        bits = f"({bits} | {array}[{word + 1}] << {64 - shift})"
    return f"{window.first_row * row_words} + {row_words} * ({bits} & {(1 << window.width) - 1})"
