"""A plan: all that is needed to write the C for one field."""

from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec

from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model import files
from itgen.model.backends import backend_named
from itgen.model.chain import Step, summarise
from itgen.model.kernels import Kernels, check_kernels
from itgen.model.program import Program, check_inverts, held_maps, memory_bytes

FORMAT = 1

Model = Literal["best", "vt", "st", "ml", "tf"]
Placement = Literal["static", "runtime"]
# The unit is printed in a C comment, so it is kept to plain words.
Unit = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9 ]{0,31}\Z")]
Cost = Annotated[float, msgspec.Meta(ge=0)]


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A checked inversion program, with its kernels and what is known of its cost.

    `steps`, `memory_bytes` and `constant_time` follow from the program: see `for_program`.
    """

    format: int = FORMAT
    field: Field
    algorithm: Literal["itoh-tsujii"] = "itoh-tsujii"
    backend: str
    model: Model
    tables: Placement
    kernels: Kernels
    program: Program
    steps: tuple[Step, ...] | None
    memory_bytes: int
    predicted: Cost
    measured: Cost | None = None
    unit: Unit
    proven_optimal: bool
    lower_bound: Cost | None
    constant_time: bool

    def __post_init__(self) -> None:
        check_kernels(self.kernels, self.field, backend_named(self.backend))
        check_inverts(self.program, self.field)
        for key, value in (
            ("steps", summarise(self.program)),
            ("memory_bytes", memory_bytes(self.program, self.field)),
            ("constant_time", _is_constant_time(self.program)),
        ):
            if getattr(self, key) != value:
                raise InputError(f"`{key}` does not match the program")

    @classmethod
    def for_program(
        cls,
        program: Program,
        *,
        field: Field,
        backend: str,
        model: Model,
        tables: Placement,
        kernels: Kernels,
        predicted: float,
        unit: str,
        proven_optimal: bool,
        lower_bound: float | None,
    ) -> Self:
        return cls(
            field=field,
            backend=backend,
            model=model,
            tables=tables,
            kernels=kernels,
            program=program,
            steps=summarise(program),
            memory_bytes=memory_bytes(program, field),
            predicted=predicted,
            unit=unit,
            proven_optimal=proven_optimal,
            lower_bound=lower_bound,
            constant_time=_is_constant_time(program),
        )


def _is_constant_time(program: Program) -> bool:
    return all(method.constant_time for _, method in held_maps(program))


def load_plan(path: str | Path) -> Plan:
    return files.load(Path(path), Plan, newest_format=FORMAT, remedy="run `itgen search` again")


def save_plan(plan: Plan, path: str | Path) -> None:
    files.write_atomically({Path(path): files.to_json(plan)})
