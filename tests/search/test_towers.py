"""The search over towers of subfields, and how they compete with chains."""

import random
from dataclasses import replace
from itertools import pairwise, product

import msgspec
import pytest
from emitted import build_library, check_arithmetic

import itgen
from itgen import search
from itgen.algebra.parse import parse_field
from itgen.algebra.subfield import prime_factors
from itgen.codegen.emit import render_c
from itgen.errors import InputError
from itgen.model.backends import BACKENDS
from itgen.model.costs import Costs
from itgen.model.kernels import default_kernels
from itgen.model.matrices import Masked
from itgen.model.narrow_costs import entry_cost
from itgen.model.plan import load_plan, save_plan
from itgen.model.program import Map, SubfieldInverse, check_inverts, memory_bytes
from itgen.model.program_text import parse_program, spell_program
from itgen.model.recipe import plan_from_recipe, recipe
from itgen.model.table import Table
from itgen.model.tower import Tower, cofactor_powers, tower_program
from itgen.report.plans import describe_plan

MEASURED = {"narrowest-table": 11, "narrowest-masked": 22, "call": 5}
TAU = {
    Table(4, "packed"): (30, 30, 31, 33, 37, 42),
    Table(8, "packed"): (28, 40, 43, 44, 51, 65),
    Masked(): (55, 55, 55, 56, 56, 56),
}


def request_for(field, tau=TAU, routines=MEASURED, overlap=10, **options):
    field = parse_field(field)
    costs = Costs(field, 15, 11, tau, overlap, routines=routines)
    kernels = default_kernels(field, BACKENDS["portable"])
    return search.Request(costs, "portable", "static", kernels, **options)


def descents(degree):
    yield (degree,)
    for prime in prime_factors(degree):
        yield from ((degree, *rest) for rest in descents(degree // prime))


def every_tower(costs):
    """The size and the cost of each tower in the search's space, one by one."""
    field, top = costs.field, costs.field.degree
    for degrees in list(descents(top))[1:]:
        maps = [(a, p) for a, b in pairwise(degrees) for p in set(cofactor_powers(a, b))]

        def narrow(degree):
            return [Table(min(m.block, degree), "packed") if m.block else m for m in costs.tau]

        choices = [[None, *(costs.tau if a == top else narrow(a))] for a, _ in maps]
        inverses = [
            m for m in narrow(degrees[-1]) if SubfieldInverse(0, degrees[-1], m).suits_method
        ]
        for *methods, inverse in product(*choices, inverses if degrees[-1] > 1 else [None]):
            program = tower_program(Tower(degrees, dict(zip(maps, methods, strict=True)), inverse))
            yield memory_bytes(program, field), costs.price(program) + entry_cost(costs)


@pytest.mark.parametrize("degree", [4, 12, 15, 22, 32])
def test_the_search_agrees_with_brute_force(degree):
    generator = random.Random(degree)
    tau = {method: tuple(sorted(generator.uniform(15, 60) for _ in range(5))) for method in TAU}
    request = request_for(degree, tau, overlap=generator.uniform(0, 15), algorithm="subfield")
    towers = list(every_tower(request.costs))
    for limit, price in product((0, 300, 1000, 3000, None), (0, 20)):
        asked = replace(request, memory_limit=limit, mem_cost=price)
        (plan,) = search.best_plan(asked).plans
        least = min(c + asked.byte_price * size for size, c in towers if size <= asked.byte_limit)
        assert plan.predicted + asked.byte_price * plan.memory_bytes == pytest.approx(least, 1e-5)
        assert plan.proven_optimal
        assert plan.memory_bytes <= asked.byte_limit
    for plan in (
        *search.frontier(request).plans,
        *search.frontier(replace(request, effort=1)).plans,
    ):
        least = min(cost for size, cost in towers if size <= plan.memory_bytes)
        assert plan.lower_bound - 1e-3 <= least <= plan.predicted + 1e-3


def test_too_little_effort_leaves_a_true_bound_and_no_proof():
    request = request_for(128, algorithm="subfield")
    (best,) = search.best_plan(request).plans
    (hasty,) = search.best_plan(replace(request, effort=1)).plans
    assert not hasty.proven_optimal
    assert hasty.lower_bound < best.predicted <= hasty.predicted


def test_towers_compete_unasked_only_on_their_own_costs():
    def algorithm(**options):
        return search.best_plan(request_for(64, **options)).plans[0].algorithm

    assert algorithm() == "subfield"
    assert algorithm(routines={}) == "itoh-tsujii"
    assert algorithm(routines={}, algorithm="subfield") == "subfield"
    assert algorithm(algorithm="itoh-tsujii") == algorithm(model="vt") == "itoh-tsujii"


@pytest.mark.parametrize("degree", [22, 64])
def test_the_frontier_has_the_best_of_both(degree):
    request = request_for(degree)
    points = search.frontier(request).plans
    for smaller, larger in pairwise(points):
        assert smaller.memory_bytes < larger.memory_bytes
        assert smaller.predicted > larger.predicted
    assert points[-1].predicted == search.best_plan(request).plans[0].predicted
    for plan, algorithm in product(points[::3], ("itoh-tsujii", "subfield")):
        alone = replace(request, algorithm=algorithm, memory_limit=plan.memory_bytes)
        (rival,) = search.best_plan(alone).plans
        assert plan.lower_bound <= rival.predicted + 1e-3
        assert rival.predicted >= plan.predicted * (1 if algorithm == "itoh-tsujii" else 0.9)


def test_a_tower_is_not_proven_while_a_chain_might_be_cheaper():
    request = request_for(254, effort=1, routines=MEASURED | {"call": 0.1}, memory_limit=0)
    (tower,) = search.best_plan(replace(request, algorithm="subfield")).plans
    (chain,) = search.best_plan(replace(request, algorithm="itoh-tsujii")).plans
    (both,) = search.best_plan(request).plans
    assert both.predicted == min(tower.predicted, chain.predicted)
    assert both.lower_bound == pytest.approx(min(tower.lower_bound, chain.lower_bound), abs=1e-3)


def test_candidates_differ_and_only_the_best_is_proven():
    best, *others = plans = search.candidates(request_for(128, memory_limit=65536), 10).plans
    assert len({plan.program for plan in plans}) == len(plans) > 2
    assert best.proven_optimal
    assert not any(plan.proven_optimal or plan.predicted < best.predicted for plan in others)


def test_a_prime_degree_is_refused():
    with pytest.raises(InputError, match="needs a composite degree, and 127 is prime"):
        itgen.find_plan(itgen.Options(127, profile="haswell", algorithm="subfield"))


@pytest.mark.parametrize("degree", [49, 120])
def test_the_users_own_costs_give_a_working_tower(degree, tmp_path):
    options = itgen.Options(degree, c_mul=20, c_sq=8, tau={8: [30, 32, 35]}, algorithm="subfield")
    plan = itgen.find_plan(options)
    assert isinstance(plan.program[-2], SubfieldInverse)
    check_arithmetic(build_library(plan, tmp_path))


@pytest.mark.parametrize("degree", [4, 9, 60, 128, 176, 254])
def test_every_tower_survives_a_file_and_a_recipe(degree, tmp_path):
    for plan in search.frontier(request_for(degree, algorithm="subfield")).plans[::4]:
        save_plan(plan, tmp_path / "plan.json")
        assert load_plan(tmp_path / "plan.json") == plan
        assert render_c(plan_from_recipe(plan.field, recipe(plan))) == render_c(plan)
        assert f"Subfields:     GF(2^{degree}) > " in describe_plan(plan)


def test_a_tower_is_spelt_level_by_level():
    text = "176+88@paper4,88+8@masked+16@packed3,8@packed8"
    check_inverts(parse_program(text), parse_field(176))
    assert spell_program(parse_program(text)) == text


@pytest.mark.parametrize("text", ["12,5,1", "12,12,1", "12,1", "0,0,1", "9998,4999,1", "12,6@x"])
def test_a_damaged_tower_is_refused(text):
    with pytest.raises(InputError):
        parse_program(text)


@pytest.mark.parametrize(
    ("index", "change", "cause"),
    [
        (0, {"subfield": 8}, r"reads a value outside GF\(2\^8\)"),
        (2, {"subfield": 4}, r"reads a value outside GF\(2\^4\)"),
        (2, {"subfield": 3}, "names no subfield"),
        (2, {"subfield": 0}, "names no subfield"),
        (5, {"source": 2}, r"reads a value outside GF\(2\^4\)"),
        (5, {"method": Table(2, "packed")}, "cannot invert by"),
    ],
)
def test_a_false_claim_of_a_subfield_is_refused(index, change, cause):
    nodes = list(parse_program("16+8@masked,8+4@masked,4@packed4"))
    assert isinstance(nodes[index], Map | SubfieldInverse)
    nodes[index] = msgspec.structs.replace(nodes[index], **change)
    with pytest.raises(InputError, match=cause):
        check_inverts(tuple(nodes), parse_field(16))
