"""A plan: all that is needed to write the C for one field."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec

from itgen.algebra.composite import Composite
from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model import composite, files
from itgen.model.backends import backend_named
from itgen.model.chain import Step, summarise
from itgen.model.kernels import Kernels, check_kernels
from itgen.model.methods import runs_on
from itgen.model.ops import Op, Sqrt, held_shapes, ops_memory_bytes
from itgen.model.program import Program, check_inverts, held_maps, is_constant_time, memory_bytes

FORMAT = 1

Algorithm = Literal["itoh-tsujii", "divsteps", "subfield", "euclid", "almost-inverse"]
Model = Literal["best", "vt", "st", "ml", "tf"]
Placement = Literal["static", "runtime"]
# Static tables are C text, of which a compiler needs some twenty times their size in memory.
MAX_TABLE_BYTES: dict[Placement, int] = {"static": 128 << 20, "runtime": 1 << 30}
# The unit is printed in a C comment, so it is kept to plain words.
Unit = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z][A-Za-z0-9 ]{0,31}\Z")]
Cost = Annotated[float, msgspec.Meta(ge=0)]


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A checked inversion program, with its kernels and what is known of its cost.

    The steps, the bytes and `constant_time` follow from the program and the ops, so make a plan
    with `for_program` and `with_ops`. Divsteps and the algorithms of Euclid's kind have no program.
    With `over`, elements are polynomials over a subfield, and `field` gives only the degree.
    """

    format: int = FORMAT
    field: Field
    over: Composite | None = None
    algorithm: Algorithm
    backend: str
    model: Model
    tables: Placement
    kernels: Kernels
    program: Program | None
    steps: tuple[Step, ...] | None
    memory_bytes: int
    ops: tuple[Op, ...] = ()
    ops_memory_bytes: int = 0
    predicted: Cost
    unit: Unit
    measured: Cost | None = None
    measured_unit: Unit | None = None
    proven_optimal: bool
    lower_bound: Cost | None
    constant_time: bool

    def __post_init__(self) -> None:
        backend = backend_named(self.backend)
        if (self.program is None) != (self.algorithm in ("divsteps", *composite.ONLY_OVER)):
            raise InputError(f"`program` does not suit the algorithm {self.algorithm}")
        if self.over:
            composite.check_inversion(
                self.over, self.field, self.algorithm, self.kernels, self.program
            )
            for op in self.ops:
                composite.check_op(op, self.field)
        else:
            self._check_polynomial_basis()
        if len({op.name for op in self.ops}) < len(self.ops):
            raise InputError("an op is listed twice")
        for op in self.ops:
            if isinstance(op, Sqrt) and op.pext and op not in Sqrt.splits(self.field, backend):
                raise InputError(
                    "sqrt by `pext` needs a back end with BMI2, a polynomial whose root of x is "
                    "short, and no `method`"
                )
        methods = [method for _, method in held_maps(self.program or ())]
        for method in methods + [shape.method for shape in held_shapes(self.ops, self.field)]:
            if not runs_on(method, backend):
                raise InputError(f"the {backend.name} back end has no method {method}")
        for key, value in _derived_keys(self.program, self.ops, self.field, self.over).items():
            if getattr(self, key) != value:
                raise InputError(f"`{key}` does not match the program")

    def _check_polynomial_basis(self) -> None:
        if self.algorithm in composite.ONLY_OVER:
            raise InputError(f"the algorithm {self.algorithm} needs `over`")
        check_kernels(self.kernels, self.field, backend_named(self.backend))
        if self.program is not None:
            check_inverts(self.program, self.field)
        for op in self.ops:
            op.check(self.field)

    @property
    def inversion_is_constant_time(self) -> bool:
        return not self.over and is_constant_time(self.program or ())

    @property
    def field_description(self) -> str:
        return str(self.over or f"GF(2^{self.field.degree}) modulo {self.field}")

    def with_ops(self, ops: tuple[Op, ...]) -> Self:
        keys: dict[str, Any] = msgspec.structs.asdict(self) | {"ops": ops}
        keys |= _derived_keys(self.program, ops, self.field, self.over)
        return type(self)(**keys)

    @classmethod
    def for_program(
        cls,
        program: Program | None,
        *,
        algorithm: Algorithm = "itoh-tsujii",
        field: Field,
        over: Composite | None = None,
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
            over=over,
            algorithm=algorithm,
            backend=backend,
            model=model,
            tables=tables,
            kernels=kernels,
            program=program,
            predicted=predicted,
            unit=unit,
            proven_optimal=proven_optimal,
            lower_bound=lower_bound,
            **_derived_keys(program, (), field, over),
        )


def _derived_keys(
    program: Program | None, ops: tuple[Op, ...], field: Field, over: Composite | None
) -> dict[str, Any]:
    if over:
        return _derived_keys(None, ops, field, None) | {
            "memory_bytes": composite.table_bytes(over),
            "constant_time": False,
        }
    return {
        "steps": summarise(program) if program else None,
        "memory_bytes": memory_bytes(program or (), field),
        "ops_memory_bytes": ops_memory_bytes(ops, field),
        "constant_time": is_constant_time(program or ()) and all(op.constant_time for op in ops),
    }


def load_plan(path: str | Path) -> Plan:
    return files.load(Path(path), Plan, newest_format=FORMAT, remedy="run `itgen search` again")


def save_plan(plan: Plan, path: str | Path) -> None:
    files.write_atomically({Path(path): files.to_json(plan)})
