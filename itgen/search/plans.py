"""The best plan and the frontier, under each model."""

import time
from dataclasses import replace

from itgen.model.costs import Costs
from itgen.model.plan import Plan
from itgen.observer import SILENT, Observer
from itgen.search.request import Request, Result, Stats
from itgen.search.solver import Found, Solver, Tally
from itgen.search.tablesets import allowed_costs, table_sets, undominated

DEFAULT_EFFORT = 1_500_000


def best_plan(request: Request, observer: Observer = SILENT) -> Result:
    """The one cheapest plan within the memory limit, counting the price of memory."""
    return _search(request, observer, each_size=False)


def frontier(request: Request, observer: Observer = SILENT) -> Result:
    """The best plan for each size: memory strictly rising, and cost strictly falling."""
    return _search(replace(request, mem_cost=0.0), observer, each_size=True)


def _search(request: Request, observer: Observer, *, each_size: bool) -> Result:
    started = time.perf_counter()
    tally = Tally(observer)
    costs = allowed_costs(request)
    effort = request.effort or DEFAULT_EFFORT
    wide = request.model == "best"
    seen = _with_single_table_cost(costs) if request.model == "st" else costs
    sets = table_sets(seen, request.byte_limit, mixed=wide)
    solver = Solver(
        seen,
        undominated(sets, size_matters=each_size or request.mem_cost > 0),
        tally,
        wide=wide,
        byte_price=request.mem_cost / 1024,
        each_size=each_size,
    )
    if request.model == "ml":
        shortest = Solver(costs, sets[:1], tally, wide=False)
        shortest.search(effort)
        solver.offer(shortest.chain())
    else:
        solver.search(effort)

    def plan(found: Found) -> Plan:
        if request.model == "ml":
            proven = shortest.is_proven(shortest.best())
        else:
            proven = solver.is_proven(found)
        floor = solver.floor(found.size_bytes) if each_size else solver.floor()
        floor -= request.mem_cost * found.size_bytes / 1024
        return request.plan(found.program, costs.price(found.program), floor, proven=proven)

    plans: list[Plan] = []
    for point in map(plan, solver.found if each_size else [solver.best()]):
        if not plans or point.predicted < plans[-1].predicted:
            plans.append(point)
    seconds = time.perf_counter() - started
    bound = plans[-1].lower_bound or 0.0
    stats = Stats(tally.states_expanded, tally.memo_hits, seconds, tally.searches, bound)
    return Result(tuple(plans), stats)


def _with_single_table_cost(costs: Costs) -> Costs:
    return replace(costs, tau={method: tau[:1] * len(tau) for method, tau in costs.tau.items()})
