"""The further functions that a plan may ask for, each with the method chosen for it."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple

import msgspec

from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model.methods import Method


class MapShape(NamedTuple):
    """A linear map that an op holds. Ops that name the same shape share its data."""

    name: str
    method: Method
    input_bits: int
    output_bits: int

    @property
    def size_bytes(self) -> int:
        return self.method.size_bytes(self.input_bits, self.output_bits)


class _Op(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="op"):
    name: ClassVar[str]

    def shapes(self, field: Field) -> tuple[MapShape, ...]:
        return ()

    def check(self, field: Field) -> None:
        """Refuse a field that does not allow this op."""

    @property
    def constant_time(self) -> bool:
        """Apart from any inversion that it calls."""
        return True


class Batch(_Op, frozen=True, tag="batch"):
    name: ClassVar[str] = "batch"


class Blinded(_Op, frozen=True, tag="blinded"):
    name: ClassVar[str] = "blinded"


Op = Batch | Blinded


def held_shapes(ops: Iterable[Op], field: Field) -> list[MapShape]:
    return list(dict.fromkeys(shape for op in ops for shape in op.shapes(field)))


def ops_memory_bytes(ops: Iterable[Op], field: Field) -> int:
    return sum(shape.size_bytes for shape in held_shapes(ops, field))


def spell_op(op: Op) -> str:
    """For a recipe: one shell word, with no comma or slash."""
    return op.name


def parse_op(text: str) -> Op:
    for op in (Batch(), Blinded()):
        if text == op.name:
            return op
    raise InputError(f"{text[:40]!r} is no op")
