"""A masked matrix: its layout, and the lanes that its code steps through."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.linear import LinearMap
from itgen.codegen.maps.rows import image_words
from itgen.model.backends import Backend
from itgen.model.matrices import GROUP_BITS, LANE_BITS, LANES, Masked


class LastGroup(NamedTuple):
    """A group of under 128 bits. Each lane is a C expression with its bits at the top of 32."""

    steps: int
    lanes: list[str]


@dataclass(frozen=True)
class MaskedCode:
    words: int
    whole_groups: int
    last: LastGroup | None


def lay_out(linear_map: LinearMap, method: Masked) -> NDArray[np.uint64]:
    """A row for each step, top bits first.

    For each output word it has the four lanes' low halves of that word, then their high halves.
    """
    steps = method.group_steps(len(linear_map.images))
    images = image_words(linear_map, rows=GROUP_BITS * len(steps))
    bits = [
        [GROUP_BITS * group + count * lane + step for lane in range(LANES)]
        for group, count in enumerate(steps)
        for step in reversed(range(count))
    ]
    halves = images[bits].astype("<u8").view("<u4").transpose(0, 2, 1)
    return np.ascontiguousarray(halves).view("<u8").astype(np.uint64).reshape(len(bits), -1)


def code(method: Masked, input_bits: int, output_bits: int, backend: Backend) -> MaskedCode:
    steps = method.group_steps(input_bits)
    whole = steps.count(LANE_BITS)
    last = None
    if whole < len(steps):
        starts = (GROUP_BITS * whole + steps[-1] * lane for lane in range(LANES))
        last = LastGroup(steps[-1], [_lane(start, steps[-1], input_bits) for start in starts])
    return MaskedCode(-(-output_bits // 64), whole, last)


def _lane(start: int, count: int, input_bits: int) -> str:
    if start >= input_bits:
        return "0"
    word, shift = divmod(start, 64)
    bits = f"w[{word}] >> {shift}" if shift else f"w[{word}]"
    if shift + count > 64 and 64 * (word + 1) < input_bits:
        bits += f" | w[{word + 1}] << {64 - shift}"
    return f"(uint32_t)(({bits}) << {LANE_BITS - count})"
