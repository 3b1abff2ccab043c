"""The whole routines that a profile times, as their cost does not follow from the kernels'."""

from typing import NamedTuple

from itgen.algebra.field import Field
from itgen.codegen.probes import Probe, function_probes
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels
from itgen.model.ops import Sqrt
from itgen.model.plan import Plan


class Routines(NamedTuple):
    """A probe for each key of `Costs.routines`, one of the public `mul`, and their files."""

    probes: dict[str, Probe]
    multiplication: Probe
    files: dict[str, str]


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
    probes: dict[str, Probe] = {}
    files: dict[str, str] = {}
    for index, root in enumerate(Sqrt.splits(field, backend)):
        functions, sources = function_probes(plan.with_ops((root,)), f"whole{index}")
        probes[root.routine] = functions["sqrt"]
        files |= sources
    return Routines({"divsteps": functions["inv"], **probes}, functions["mul"], files)
