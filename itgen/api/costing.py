"""Turns the plan options into a search request: finds the costs, and says where they misfit."""

from dataclasses import replace
from typing import NamedTuple

from itgen.algebra.field import Field
from itgen.api.options import Options, as_field
from itgen.errors import InputError
from itgen.model.backends import Backend, backend_named
from itgen.model.bundled import find_profile
from itgen.model.costs import MAX_COST, Costs
from itgen.model.kernels import Kernels, default_kernels
from itgen.model.matrices import Gfni, Masked
from itgen.model.methods import Method, runs_on
from itgen.model.profile import Profile
from itgen.model.table import Table
from itgen.observer import Observer
from itgen.search import Request

# Near what profiles of x86 CPUs show from m = 127 to 571.
_DIVSTEPS_IN_MULTIPLICATIONS = 90


class Costing(NamedTuple):
    """`rivals` are the measured kernels that the request's back end could use."""

    request: Request
    rivals: tuple[Kernels, ...]


class _Source(NamedTuple):
    costs: Costs
    backend: Backend
    kernels: Kernels
    rivals: tuple[Kernels, ...] = ()


def make_request(
    options: Options, *, frontier: bool = False, cc: str | None, observer: Observer
) -> Costing:
    field = as_field(options.field)
    if options.c_mul is not None and options.c_sq is not None:
        backend = backend_named(options.backend or "portable")
        tau: dict[Method, tuple[float, ...]] = {
            Table(block): tuple(costs) for block, costs in (options.tau or {}).items()
        }
        costs = Costs(field, options.c_mul, options.c_sq, tau)
        source = _Source(costs, backend, default_kernels(field, backend))
    else:
        source = _from_profile(_profile(options, field, cc, observer), field, options, observer)
    if options.model == "tf" and options.block:
        observer.notice("--model tf uses no table, so --block has no effect")
    request = Request(
        costs=_usable_costs(source.costs, source.backend, options, observer),
        backend=source.backend.name,
        tables=options.tables,
        kernels=source.kernels,
        model=options.model,
        memory_limit=options.memory_limit(frontier=frontier),
        mem_cost=options.mem_cost or 0.0,
        blocks=tuple(options.block),
        effort=options.effort,
        algorithm=options.algorithm,
    )
    return Costing(request, source.rivals)


def _usable_costs(costs: Costs, backend: Backend, options: Options, observer: Observer) -> Costs:
    """Those of the methods that the options allow, with stand-ins for what was not measured."""
    tau, routines = dict(costs.tau), dict(costs.routines)
    if runs_on(Gfni(), backend) and Gfni() not in tau and Masked() in tau:
        observer.notice("GFNI was not measured, so it takes the place and costs of masked matrices")
        tau[Gfni()] = tau.pop(Masked())
    tau = {
        method: tau[method]
        for method in tau
        if runs_on(method, backend) and (method.constant_time or not options.constant_time)
    }
    if options.algorithm == "divsteps" and "divsteps" not in routines:
        observer.notice("divsteps were not measured, so their cost is a guess from c_mul")
        routines["divsteps"] = min(_DIVSTEPS_IN_MULTIPLICATIONS * costs.c_mul, MAX_COST)
    elif options.constant_time and not tau and options.model == "best":
        observer.notice(
            "these costs cover no constant-time map; profile this CPU for a faster plan"
        )
    return replace(costs, tau=tau, routines=routines)


def _profile(options: Options, field: Field, cc: str | None, observer: Observer) -> Profile:
    if isinstance(options.profile, Profile):
        return options.profile
    if options.profile is not None:
        return find_profile(options.profile)
    from itgen.measure.host import resolve_backend
    from itgen.measure.profiler import measure_profile

    try:
        runnable = resolve_backend(options.backend)
    except InputError:
        # Code for another CPU can still be planned, on this one's costs.
        runnable = resolve_backend(None)
    return measure_profile(
        [field], backend=runnable.name, cc=cc, accept_quick=True, observer=observer
    )


def _from_profile(profile: Profile, field: Field, options: Options, observer: Observer) -> _Source:
    entry = profile.entry(field)
    backend = backend_named(options.backend or profile.backend)
    misfits = []
    if backend.name != profile.backend:
        misfits.append(f"the {profile.backend} back end (not {backend.name})")

    placement = options.tables
    if entry.placements and placement not in entry.placements:
        placement = entry.placements[0]
        misfits.append(f"{placement} tables (not {options.tables})")

    # What is fast with one family's instructions is slow with another's.
    same_family = backend.family == backend_named(profile.backend).family
    kernels = entry.kernels
    if kernels is None or not same_family:
        kernels = default_kernels(field, backend)
        misfits.append("other kernels")

    if entry.doubt:
        observer.notice(entry.doubt)
    if misfits:
        observer.notice(
            f"the profile's costs were measured for {' and '.join(misfits)}, "
            "so the prediction is only a guide"
        )
    rivals = tuple(rival.kernels for rival in entry.rivals if same_family)
    return _Source(entry.costs(placement, profile.unit), backend, kernels, rivals)
