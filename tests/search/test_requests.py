"""Limits, wide plans, the user's own chain, candidates and refusals."""

from dataclasses import replace
from itertools import pairwise

import pytest
from search.cases import field, host_costs, plain_costs, request_for

from itgen.errors import InputError
from itgen.model.costs import Costs
from itgen.model.program import held_maps
from itgen.model.table import Table
from itgen.observer import Observer
from itgen.search import best_plan, candidates, frontier, price_chain

CHAIN_11 = [(2, 1), (4, 2), (5, 1), (10, 5)]


def methods_of(plan):
    return {method for _, method in held_maps(plan.program)}


@pytest.mark.parametrize("degree", [2, 3, 64, 65, 1024, 2048])
@pytest.mark.parametrize("model", ["best", "vt", "st", "ml", "tf"])
def test_one_state_of_effort_is_enough_for_an_answer(model, degree):
    costs = plain_costs(degree, 100, 30, [400, 420, 450], overlap=20)
    result = best_plan(request_for(costs, model=model, effort=1))
    (plan,) = result.plans
    assert result.stats.states_expanded <= (2 if model == "best" else 1)
    assert 0 < plan.lower_bound == result.stats.lower_bound <= plan.predicted
    if degree != 65:
        assert plan.proven_optimal == (degree < 4)


@pytest.mark.parametrize("degree", [239, 571, 768])
@pytest.mark.parametrize("effort", [30, 300, 3000])
def test_best_is_no_worse_than_vt_without_a_proof(degree, effort):
    costs = plain_costs(degree, 100, 30, [400, 420, 450, 460], overlap=5)
    best, vt = (frontier(request_for(costs, model=m, effort=effort)).plans for m in ("best", "vt"))
    for rival in vt:
        within = [plan for plan in best if plan.memory_bytes <= rival.memory_bytes]
        assert within[-1].predicted <= rival.predicted


def test_whole_number_costs_do_not_overflow_on_long_steps():
    whole, real = (
        best_plan(request_for(plain_costs(1281, kind(110), kind(90), [700] * 4))).plans[0]
        for kind in (int, float)
    )
    assert whole == real
    assert whole.proven_optimal


@pytest.mark.parametrize(
    ("degree", "tables", "most"), [(1025, "runtime", 1 << 30), (409, "static", 128 << 20)]
)
def test_tables_never_pass_what_can_be_emitted(degree, tables, most):
    costs = Costs(field(degree), 100.0, 50.0, {Table(16): (60.0,) * 6})
    request = replace(request_for(costs, memory_limit=1 << 40), tables=tables)
    (plan,) = best_plan(request).plans
    assert len(held_maps(plan.program)) == 1
    assert plan.memory_bytes <= most < 2 * plan.memory_bytes


def test_fewer_block_sizes_never_give_a_better_plan():
    """B=1 and B=3 mix best here, with the slow B=2 between them."""
    tau = {Table(1): (9.0,) * 6, Table(2): (90.0,) * 6, Table(3): (5.0,) * 6}
    limit = Table(1).size_bytes(127) + Table(3).size_bytes(127)
    request = request_for(Costs(field(127), 20.0, 10.0, tau), memory_limit=limit)
    (plan,) = best_plan(request).plans
    assert {method.block for method in methods_of(plan)} == {1, 3}
    assert plan.predicted == best_plan(replace(request, blocks=(1, 3))).plans[0].predicted


def test_costs_in_seconds_are_refused_rather_than_rounded_away():
    with pytest.raises(InputError, match="cycles or nanoseconds"):
        Costs(field(127), 3.1e-8, 1.2e-8, {})


def test_each_frontier_point_is_the_best_plan_for_its_memory():
    request = request_for(host_costs(163))
    points = frontier(request).plans
    assert points[0].memory_bytes == 0
    assert any(len(methods_of(point)) == 2 for point in points)
    for smaller, larger in pairwise(points):
        assert smaller.memory_bytes < larger.memory_bytes
        assert smaller.predicted > larger.predicted
        (plan,) = best_plan(replace(request, memory_limit=larger.memory_bytes - 1)).plans
        assert (plan.memory_bytes, plan.predicted) == (smaller.memory_bytes, smaller.predicted)


def test_best_applies_a_lone_table_twice():
    costs = plain_costs(193, 50, 10, [30])
    (wide,), (plain,) = (best_plan(request_for(costs, model=m)).plans for m in ("best", "vt"))
    assert any(len(step.powers or ()) == 2 for step in wide.steps)
    assert not any(step.powers for step in plain.steps)
    assert wide.predicted < plain.predicted


def test_best_squares_an_older_value_to_overlap():
    costs = plain_costs(283, 60, 20, [200] * 4)
    (serial,) = best_plan(request_for(costs)).plans
    (plan,) = best_plan(request_for(replace(costs, overlap=15))).plans
    assert any(step.a - step.b != before.a for before, step in pairwise(plan.steps))
    assert plan.predicted <= serial.predicted - 2 * 15


def test_blocks_and_models_restrict_the_methods():
    costs = host_costs(127)
    for model, layout in (("best", "aligned"), ("vt", "paper")):
        (plan,) = best_plan(request_for(costs, model=model, blocks=(5,))).plans
        assert methods_of(plan) == {Table(5, layout)}


def test_progress_and_stats_count_the_same_states():
    reports = []

    class Recorder(Observer):
        def progress(self, activity, done, total):
            reports.append((done, total))

    stats = best_plan(request_for(host_costs(239), model="vt", effort=5000), Recorder()).stats
    assert reports == sorted(reports)
    assert reports[-1] == (stats.states_expanded, 5000)
    assert stats.memo_hits > 0
    assert stats.searches > 0


def test_candidates_are_diverse_and_honest():
    request = request_for(host_costs(283), memory_limit=1 << 20)
    best, *rivals = plans = candidates(request, 10).plans
    assert best == best_plan(request).plans[0]
    assert len({plan.program for plan in plans}) == 10
    assert len({frozenset(methods_of(plan)) for plan in plans}) >= 3
    assert len({len(held_maps(plan.program)) for plan in plans}) >= 3
    for plan in rivals:
        assert plan.memory_bytes <= 1 << 20
        assert plan.predicted == pytest.approx(request.costs.price(plan.program), abs=1e-3)
        assert not plan.proven_optimal
        assert plan.lower_bound <= best.predicted <= plan.predicted


def test_candidates_keep_to_the_model():
    assert len(candidates(request_for(host_costs(127), model="tf"), 5).plans) == 1
    plans = candidates(request_for(host_costs(127), model="vt"), 5).plans
    assert {method.layout for plan in plans for method in methods_of(plan)} == {"paper"}


def test_a_chain_gets_the_cheapest_method_that_fits():
    costs = Costs(field(11), 10, 3, {Table(2): (5, 6), Table(8): (2, 3)})
    small = Table(2).size_bytes(11)
    for limit, block, tau in ((None, 8, 3), (2 * small, 2, 6)):
        (plan,) = price_chain(request_for(costs, memory_limit=limit), CHAIN_11, [5, 2]).plans
        assert methods_of(plan) == {Table(block)}
        assert plan.predicted == 4 * 10 + 3 * 3 + 2 * tau


def test_a_chain_need_not_ascend():
    steps = [(2, 1), (4, 2), (3, 1), (7, 3)]
    (plan,) = price_chain(request_for(plain_costs(8, 10, 1, [1], overlap=1)), steps, []).plans
    assert [(step.a, step.b) for step in plan.steps] == steps
    assert plan.predicted == 40 + 8 - 2


@pytest.mark.parametrize(
    ("steps", "tables", "options", "message"),
    [
        ([(2, 1), (5, 2), (10, 5)], [], {}, "step 2 of the chain, 5:2, needs 3"),
        ([(2, 1), (4, 4)], [], {}, "step 2 of the chain, 4:4, is not a step"),
        ([(2, 1), (2, 1)], [], {}, "step 2 of the chain, 2:1, makes 2 again"),
        ([*CHAIN_11, (11, 1)], [], {}, "step 5 of the chain, 11:1, passes m-1 = 10"),
        (CHAIN_11[:3], [], {}, "ends at step 3, 5:1"),
        ([], [], {}, "ends at 1"),
        ([(2, 1), (3, 1), *CHAIN_11[1:]], [], {}, "step 2 of the chain, 3:1, is never used"),
        (CHAIN_11, [4], {}, "table step 4 is no b of the chain: its b are 1, 2, 5"),
        (CHAIN_11, [1, 2, 5], {}, "3 tables, but there are costs for at most 2"),
        (CHAIN_11, [5], {"memory_limit": 100}, "at least 8192 bytes, over the limit of 100"),
        (CHAIN_11, [5], {"model": "tf"}, "model tf has no tables"),
    ],
)
def test_a_bad_chain_is_refused(steps, tables, options, message):
    with pytest.raises(InputError, match=message):
        price_chain(request_for(plain_costs(11, 10, 3, [2, 3]), **options), steps, tables)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blocks": (8, 7)}, "no costs for block size 7: use one of 4, 5, 6, 8"),
        ({"effort": 0}, "at least 1"),
        ({"memory_limit": -1}, "0 or more"),
        ({"mem_cost": -1.0}, "0 or more"),
        ({"mem_cost": float("nan")}, "finite"),
        ({"mem_cost": float("inf")}, "finite"),
    ],
)
def test_a_bad_request_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        best_plan(request_for(host_costs(127), **options))


def test_falling_lookup_costs_are_refused():
    with pytest.raises(InputError, match="falls from 5 to 4"):
        plain_costs(11, 10, 3, [5, 4])
