"""Lets the algorithms compete: for the best plan, on the frontier, and as candidates to time."""

from dataclasses import replace

from msgspec import structs

from itgen.model.plan import Plan
from itgen.observer import SILENT, Observer
from itgen.search.near_best import chain_candidates
from itgen.search.plans import chain_frontier
from itgen.search.request import HOPELESS, Request, Result, Tally


def best_plan(request: Request, observer: Observer = SILENT) -> Result:
    """The one cheapest plan within the memory limit, counting the price of memory."""
    return candidates(request, 1, observer)


def frontier(request: Request, observer: Observer = SILENT) -> Result:
    """The best plan for each size: memory strictly rising, and cost strictly falling."""
    rival = _divsteps(request)
    if rival and request.algorithm == "divsteps":
        return _alone(rival)
    result = chain_frontier(request, observer)
    if rival is None:
        return result
    faster = [plan for plan in result.plans if plan.predicted < rival.predicted]
    if result.plans[0] in faster:
        return result
    beaten = result.plans[len(result.plans) - len(faster) - 1]
    return replace(result, plans=(_bounded_by(rival, beaten.lower_bound or 0.0), *faster))


def candidates(request: Request, count: int, observer: Observer = SILENT) -> Result:
    """The best plan, and then up to `count - 1` near-best ones that differ from it in kind."""
    rival = _divsteps(request)
    if rival and request.algorithm == "divsteps":
        return _alone(rival)
    result = chain_candidates(request, count, observer)
    if rival is None:
        return result
    best, *others = result.plans
    memory_price = request.byte_price * best.memory_bytes
    rival = _bounded_by(rival, (best.lower_bound or 0.0) + memory_price)
    if rival.predicted < best.predicted + memory_price:
        chains_left = [plan for plan in result.plans if plan.predicted < HOPELESS * rival.predicted]
        floor = rival.lower_bound or 0.0
        plans = [rival, *(_bounded_by(plan, floor) for plan in chains_left)]
    else:
        plans = [best, *[rival] * (rival.predicted < HOPELESS * best.predicted), *others]
    stats = replace(result.stats, lower_bound=plans[0].lower_bound or 0.0)
    return Result(tuple(plans[:count]), stats)


def _divsteps(request: Request) -> Plan | None:
    cost = request.costs.routines.get("divsteps")
    if cost is None or request.model != "best" or request.algorithm not in (None, "divsteps"):
        return None
    return request.plan(None, cost, cost, proven=True, algorithm="divsteps")


def _alone(plan: Plan) -> Result:
    return Result((plan,), Tally(SILENT).stats(plan))


def _bounded_by(plan: Plan, floor: float) -> Plan:
    """The plan, with its proof weakened by a lower bound on plans that it was not compared with."""
    if floor >= (plan.lower_bound or 0.0):
        return plan
    return structs.replace(plan, proven_optimal=False, lower_bound=floor)
