"""The linear maps that emitted code holds, and the blocks of data that they lie in."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from itgen.algebra.linear import LinearMap
from itgen.codegen.maps.registry import MapFunction, lay_out
from itgen.codegen.maps.rows import image_words
from itgen.codegen.maps.table import arrange
from itgen.model.methods import Method
from itgen.model.table import Table

_WORDS_A_LINE = 4


@dataclass(frozen=True)
class HeldMap:
    """`name` makes the macro of its offset, and `meaning` says what it makes of a.

    `power` is set for a multi-squaring, which can also be built at run time. The part that
    holds any other map in a runtime block defines `int PREFIX_fill_name(uint64_t *data)`.
    A `listed` table is not linear: it has one window, and image i is its row for the input i.
    """

    name: str
    function: MapFunction
    meaning: str
    linear_map: Callable[[], LinearMap] = field(compare=False)
    power: int | None = None
    listed: bool = False

    @property
    def method(self) -> Method:
        return self.function.method

    @property
    def size_bytes(self) -> int:
        return self.function.size_bytes

    def initialiser(self) -> str:
        """The words as C, a row's worth to a line unless rows are very short."""
        if self.listed and isinstance(self.method, Table):
            bits = self.function.input_bits, self.function.output_bits
            rows = image_words(self.linear_map(), words=self.method.row_words(bits[1]))
            rows = arrange(rows, self.method, *bits)
        else:
            rows = lay_out(self.linear_map(), self.method)
        words, step = rows.ravel().tolist(), rows.shape[1] * max(1, _WORDS_A_LINE // rows.shape[1])
        lines = (words[start : start + step] for start in range(0, len(words), step))
        return "\n".join(",".join(map(hex, line)) + "," for line in lines)


@dataclass(frozen=True)
class Block:
    """One array, which the C function PREFIX_`accessor`() returns. `offsets` count words."""

    accessor: str
    maps: list[HeldMap]
    offsets: list[int]
    size_bytes: int


def place(accessor: str, maps: Iterable[HeldMap]) -> Block:
    # The most divisible sizes come first, so that every map is aligned with no padding.
    ordered = sorted(dict.fromkeys(maps), key=lambda held: -math.gcd(held.size_bytes, 64))
    *offsets, words = accumulate((held.size_bytes // 8 for held in ordered), initial=0)
    return Block(accessor, ordered, offsets, 8 * words)
