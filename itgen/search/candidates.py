"""Plans that are worth timing for real, because the model may rank them wrongly."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from itgen.errors import InputError
from itgen.model.plan import Plan
from itgen.model.program import held_maps
from itgen.observer import SILENT, Observer
from itgen.search.plans import find_plans
from itgen.search.request import Request, Result, Tally
from itgen.search.tablesets import allowed_costs, table_sets

# The states for each rival, which needs no proof.
_RIVAL_EFFORT = 20_000
# A plan predicted this many times dearer than the best will not turn out faster.
_HOPELESS = 1.35


def candidates(request: Request, count: int, observer: Observer = SILENT) -> Result:
    """The best plan, and then up to `count - 1` near-best ones that differ from it in kind."""
    if count < 1:
        raise InputError(f"the number of candidates is {count}: it must be at least 1")
    tally = Tally(observer)
    costs = allowed_costs(request)
    (best,) = plans = find_plans(request, tally)
    brief = replace(request, effort=min(request.effort or _RIVAL_EFFORT, _RIVAL_EFFORT))
    turns = zip_longest(
        _other_chains(brief, tally), _other_methods(brief, tally), _other_counts(brief, best, tally)
    )
    rivals = (rival for turn in turns for rival in turn if rival)
    while len(plans) < count and (rival := next(rivals, None)):
        price = costs.price(rival.program)
        extra = request.byte_price * (rival.memory_bytes - best.memory_bytes)
        is_new = all(rival.program != plan.program for plan in plans)
        if is_new and price + extra <= _HOPELESS * best.predicted:
            floor = (best.lower_bound or 0.0) - extra
            plans.append(request.plan(rival.program, price, floor, proven=False))
    return Result(tuple(plans), tally.stats(best))


def _other_chains(request: Request, tally: Tally) -> Iterator[Plan]:
    """Plain and wide chains, chosen as if nothing overlapped and as if much did."""
    if request.model == "best":
        costs = request.costs
        much = max(costs.overlap, costs.c_mul / 2)
        for overlap, plain in ((0.0, True), (much, False), (0.0, False), (costs.c_mul, True)):
            supposed = replace(request, costs=replace(costs, overlap=overlap))
            yield from find_plans(supposed, tally, plain=plain)


def _other_methods(request: Request, tally: Tally) -> Iterator[Plan]:
    """The best plan of each method alone, cheapest first."""
    plans = []
    costs = allowed_costs(request)
    for method, tau in costs.tau.items():
        alone = replace(request, costs=replace(costs, tau={method: tau}), blocks=())
        plans += find_plans(alone, tally)
    yield from sorted(plans, key=lambda p: p.predicted + request.byte_price * p.memory_bytes)


def _other_counts(request: Request, best: Plan, tally: Tally) -> Iterator[Plan]:
    """The best plan for each other number of tables, nearest first."""
    sets = table_sets(allowed_costs(request), request.byte_limit, mixed=False)
    used = len(held_maps(best.program))
    counts = {len(tables.methods) for tables in sets} - {used}

    def with_exactly(count: int) -> list[Plan]:
        return find_plans(request, tally, only=lambda tables: len(tables.methods) == count)

    for count in sorted(counts, key=lambda count: (abs(count - used), count)):
        yield from with_exactly(count)
