"""Each method's layout and code. Its templates are maps/KIND.c.j2 and maps/KIND_fill.c.j2."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.field import Field
from itgen.algebra.linear import LinearMap
from itgen.codegen.maps import gfni, masked, table
from itgen.model.backends import Backend
from itgen.model.methods import Method


class _Emitter(NamedTuple):
    """`code` takes the method, the input and output bits, and the back end."""

    lay_out: Callable[[LinearMap, Any], NDArray[np.uint64]]
    code: Callable[[Any, int, int, Backend], object]


_EMITTERS = {
    "table": _Emitter(table.lay_out, table.code),
    "masked": _Emitter(masked.lay_out, masked.code),
    "gfni": _Emitter(gfni.lay_out, gfni.code),
}


@dataclass(frozen=True)
class MapFunction:
    """The C that applies any map of one method and shape, given its data:

        PREFIX_map_NAME(PREFIX_fe *r, const PREFIX_fe *a, const uint64_t *data)
        PREFIX_apply_NAME(PREFIX_fe *r, const uint64_t *w, const uint64_t *data)

    The second takes words, with no bit set at or above `input_bits`.
    """

    field: Field
    method: Method
    input_bits: int
    output_bits: int

    @classmethod
    def square(cls, field: Field, method: Method) -> "MapFunction":
        return cls(field, method, field.degree, field.degree)

    @property
    def name(self) -> str:
        is_square = self.input_bits == self.output_bits == self.field.degree
        return self.method.name + ("" if is_square else f"_{self.input_bits}to{self.output_bits}")

    @property
    def size_bytes(self) -> int:
        return self.method.size_bytes(self.input_bits, self.output_bits)

    @property
    def output_words(self) -> int:
        return -(-self.output_bits // 64)

    def code(self, backend: Backend) -> object:
        """What the method's template needs."""
        emitter = _EMITTERS[self.method.kind]
        return emitter.code(self.method, self.input_bits, self.output_bits, backend)


def lay_out(linear_map: LinearMap, method: Method) -> NDArray[np.uint64]:
    """The map's data as rows of words, the same for every back end."""
    return _EMITTERS[method.kind].lay_out(linear_map, method)
