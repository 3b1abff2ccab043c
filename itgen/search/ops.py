"""Chooses a method for each further function that was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model.backends import Backend
from itgen.model.costs import Costs
from itgen.model.ops import Batch, Blinded, Op


@dataclass(frozen=True)
class OpsRequest:
    """`names` are as in `--ops`, and may be "all". `memory_limit` is None for no limit."""

    names: Sequence[str]
    convert: Field | None
    memory_limit: int | None
    constant_time: bool


def check_ops(request: OpsRequest, field: Field) -> None:
    """Refuse what no costs could allow, before anything is measured."""
    for name in request.names:
        if name not in ("batch", "blinded", "all"):
            raise InputError(f"--ops has no {name[:40]!r}: use batch, blinded or all")


def choose_ops(request: OpsRequest, costs: Costs, backend: Backend) -> tuple[Op, ...]:
    check_ops(request, costs.field)
    return tuple(op for op in (Batch(), Blinded()) if {op.name, "all"} & set(request.names))
