"""Plans that are worth timing for real, because the model may rank them wrongly."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from itgen.errors import InputError
from itgen.model.costs import Costs
from itgen.model.program import Program, held_maps
from itgen.observer import SILENT, Observer
from itgen.search.plans import best_plan
from itgen.search.request import Request, Result, Stats
from itgen.search.solver import Solver, Tally
from itgen.search.tablesets import TableSet, allowed_costs, table_sets, undominated

# The states for each rival. A rival needs no proof.
_RIVAL_EFFORT = 30_000
# A plan predicted this many times dearer than the best will not turn out faster.
_HOPELESS = 1.35


def candidates(request: Request, count: int, observer: Observer = SILENT) -> Result:
    """The best plan, and then up to `count - 1` near-best ones that differ from it in kind."""
    if count < 1:
        raise InputError(f"the number of candidates is {count}: it must be at least 1")
    started = time.perf_counter()
    result = best_plan(request, observer)
    best, stats = result.plans[0], result.stats
    tally = Tally(observer, stats.states_expanded, stats.memo_hits, stats.searches)
    costs = allowed_costs(request)
    byte_price = request.mem_cost / 1024
    limit = _HOPELESS * (best.predicted + byte_price * best.memory_bytes)
    plans = [best]
    rivals = _rivals(request, costs, best.program, tally)
    while len(plans) < count and (program := next(rivals, None)):
        plan = request.plan(program, costs.price(program), 0.0, proven=False)
        is_near = plan.predicted + byte_price * plan.memory_bytes <= limit
        if is_near and all(program != other.program for other in plans):
            floor = stats.lower_bound + byte_price * (best.memory_bytes - plan.memory_bytes)
            floor = 0.0 if request.model in ("st", "ml") else floor
            plans.append(request.plan(program, costs.price(program), floor, proven=False))
    seconds = time.perf_counter() - started
    totals = tally.states_expanded, tally.memo_hits, seconds, tally.searches
    return Result(tuple(plans), Stats(*totals, stats.lower_bound))


def _rivals(request: Request, costs: Costs, best: Program, tally: Tally) -> Iterator[Program]:
    """In turn: another kind of chain, another method, and another number of tables."""
    wide = request.model == "best"
    sets = table_sets(costs, request.byte_limit, mixed=False)
    effort = min(request.effort or _RIVAL_EFFORT, _RIVAL_EFFORT)

    def solve(among: list[TableSet], overlap: float = costs.overlap, wide: bool = wide) -> Program:
        solver = Solver(
            replace(costs, overlap=overlap),
            undominated(among, size_matters=request.mem_cost > 0),
            tally,
            wide=wide,
            byte_price=request.mem_cost / 1024,
        )
        solver.search(effort)
        return solver.best().program

    def kinds() -> Iterator[Program]:
        if wide:
            yield solve(sets, overlap=0.0, wide=False)
            # Lookups may hide more than the profile could show.
            yield solve(sets, overlap=max(costs.overlap, costs.c_mul * 0.75))
            yield solve(sets, overlap=0.0)
            yield solve(sets, overlap=max(costs.overlap, costs.c_mul * 0.5), wide=False)

    def methods() -> Iterator[Program]:
        solver = {
            method: [tables for tables in sets if set(tables.methods) <= {method}]
            for method in costs.tau
        }
        floors = {m: Solver(costs, among, tally, wide=wide).floor() for m, among in solver.items()}
        for method in sorted(floors, key=floors.__getitem__):
            yield solve(solver[method])

    def table_counts() -> Iterator[Program]:
        used = len(held_maps(best))
        counts = {len(tables.methods) for tables in sets} - {used}
        for count in sorted(counts, key=lambda count: (abs(count - used), count)):
            yield solve([sets[0], *(tables for tables in sets if len(tables.methods) == count)])

    for turn in zip_longest(kinds(), methods(), table_counts()):
        yield from filter(None, turn)
