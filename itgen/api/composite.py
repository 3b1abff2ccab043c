"""Plans for `--over`: finds each algorithm's cost, measured or else estimated, and ranks them."""

from dataclasses import replace

from itgen.algebra.composite import Composite
from itgen.api.options import Options, as_field
from itgen.errors import InputError
from itgen.model.backends import backend_named
from itgen.model.bundled import find_profile
from itgen.model.composite import ALGORITHMS, routine_name
from itgen.model.costs import MAX_COST, Costs
from itgen.model.plan import Algorithm
from itgen.model.profile import Profile
from itgen.observer import Observer
from itgen.search import Result
from itgen.search.composite import CompositeRequest, estimated_work, ranked_plans
from itgen.search.ops import choose_ops

_MEASURE = "`itgen profile --field {over.degree} --over {over.bits}` measures them"


def composite_plans(
    options: Options, over: Composite, *, cc: str | None, observer: Observer
) -> Result:
    """A plan for each algorithm that the options allow, the cheapest first."""
    backend = backend_named(options.backend or "portable")
    costs = _costs(options, over, backend.name, cc, observer)
    prices: dict[Algorithm, float] = {
        name: costs.routines[routine_name(name, options.tables)]
        for name in ALGORITHMS
        if options.algorithm in (None, name)
    }
    ops = choose_ops(options.ops_request, replace(costs, routines={}), backend)
    request = CompositeRequest(costs.field, over, backend.name, options.tables, prices, costs.unit)
    result = ranked_plans(request)
    return replace(result, plans=tuple(plan.with_ops(ops) for plan in result.plans))


def _costs(
    options: Options, over: Composite, backend: str, cc: str | None, observer: Observer
) -> Costs:
    field = as_field(options.field)
    if options.c_mul is not None and options.c_sq is not None:
        observer.notice("the inversions' costs are estimated from --c-mul, by counting lookups")
        return _estimated(options, over, Costs(field, options.c_mul, options.c_sq, {}))
    profile = _profile(options, over, backend, cc, observer)
    entry = profile.find(field, over) if profile else None
    wanted = {routine_name(name, options.tables) for name in ALGORITHMS}
    if profile is None or entry is None or not wanted <= entry.routines.keys():
        lack = "the profile has no costs" if profile else "there is no C compiler to measure costs"
        observer.notice(
            f"{lack} for {over.name}, so they are estimated by counting lookups; "
            + _MEASURE.format(over=over)
        )
        return _estimated(options, over, None)
    if profile.backend != backend:
        observer.notice(
            f"the profile's costs were measured for the {profile.backend} back end "
            f"(not {backend}), so the prediction is only a guide"
        )
    return entry.costs(options.tables, profile.unit)


def _profile(
    options: Options, over: Composite, backend: str, cc: str | None, observer: Observer
) -> Profile | None:
    """None if this CPU's is wanted, but no compiler was named and none is found."""
    if options.profile is not None:
        given = options.profile
        return given if isinstance(given, Profile) else find_profile(given)
    from itgen.measure.compiler import find_compiler
    from itgen.measure.host import missing_features
    from itgen.measure.profiler import measure_profile

    try:
        find_compiler(cc)
    except InputError:
        if cc is not None:
            raise
        return None
    return measure_profile(
        [as_field(options.field)],
        over=over.bits,
        backend="portable" if missing_features(backend_named(backend)) else backend,
        cc=cc,
        accept_quick=True,
        observer=observer,
    )


def _estimated(options: Options, over: Composite, own: Costs | None) -> Costs:
    """In proportion to the user's own cost of a product, or else in cycles of a typical CPU."""
    work = estimated_work(over)
    costs = own or Costs(as_field(options.field), work["mul"], work["sqr"], {}, unit="cycles")
    scale = costs.c_mul / work["mul"]
    routines = {
        routine_name(name, options.tables): min(float(f"{work[name] * scale:.3g}"), MAX_COST)
        for name in ALGORITHMS
    }
    return replace(costs, routines=routines)
