"""The paper's Table 2, and the exact optima under its costs."""

import pytest
from search.cases import FIGURES, paper_costs, request_for

from itgen.search import best_plan, price_chain

CPUS = FIGURES["cpus"]
each_column = pytest.mark.parametrize(
    ("cpu", "degree"), [(cpu, degree) for cpu in CPUS for degree in CPUS[cpu]]
)


def plan_for(cpu, degree, model):
    return best_plan(request_for(paper_costs(cpu, degree), model=model)).plans[0]


def printed(cpu, degree, model):
    (row,) = (row for row in CPUS[cpu][degree]["table2"] if model in row["models"])
    return row["predicted"]


@each_column
def test_the_bundled_profile_holds_the_derived_costs(cpu, degree):
    costs, derived = paper_costs(cpu, degree), CPUS[cpu][degree]["derived"]
    assert (costs.c_mul, costs.c_sq) == (derived["c_mul"], derived["c_sq"])
    assert {str(method): list(tau) for method, tau in costs.tau.items()} == {"B=8": derived["tau8"]}


@each_column
def test_optima(cpu, degree):
    plans = {model: plan_for(cpu, degree, model) for model in ("best", "vt", "st", "ml", "tf")}
    assert all(plan.proven_optimal for plan in plans.values())
    cost = {model: plan.predicted for model, plan in plans.items()}
    assert cost["vt"] == pytest.approx(CPUS[cpu][degree]["optimum"], abs=0.6)
    assert cost["tf"] == pytest.approx(printed(cpu, degree, "TF"), abs=1)
    assert cost["best"] <= cost["vt"] <= min(cost["st"], cost["ml"])
    assert len(plans["ml"].steps) == len(plans["tf"].steps)


@pytest.mark.parametrize("cpu", CPUS)
def test_239_beats_the_paper(cpu):
    assert plan_for(cpu, "239", "vt").predicted < printed(cpu, "239", "VT") - 5


@each_column
def test_table_2_is_priced_as_printed(cpu, degree):
    request = request_for(paper_costs(cpu, degree), model="vt")
    for row in CPUS[cpu][degree]["table2"]:
        steps = [tuple(step) for step in row["steps"]]
        (plan,) = price_chain(request, steps, row["tables"]).plans
        assert plan.predicted == pytest.approx(row["predicted"], abs=1)
        assert [(step.a, step.b) for step in plan.steps] == steps
        assert not plan.proven_optimal
        assert plan.lower_bound <= CPUS[cpu][degree]["optimum"] + 0.01
