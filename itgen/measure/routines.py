"""The whole routines that a profile times, as their cost does not follow from the kernels'."""

from typing import NamedTuple

from itgen.algebra.field import Field
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels
from itgen.model.ops import Sqrt
from itgen.model.plan import Plan


class Routines(NamedTuple):
    """A plan to emit, and for each key of `Costs.routines` the function of it that is timed."""

    plan: Plan
    functions: dict[str, str]


def routines(field: Field, backend: Backend, kernels: Kernels) -> Routines:
    plan = Plan.for_program(
        None,
        algorithm="divsteps",
        field=field,
        backend=backend.name,
        model="best",
        tables="static",
        kernels=kernels,
        predicted=0,
        unit="ticks",
        proven_optimal=False,
        lower_bound=None,
    )
    return Routines(plan.with_ops((Sqrt(),)), {"divsteps": "inv", "sqrt": "sqrt"})
