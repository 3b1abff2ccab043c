"""The square root by PEXT, against FLINT."""

import re

import pytest
from emitted import Reference, awkward_values, build_library, make_plan, require_cpu
from msgspec.structs import replace

import itgen
from itgen.algebra.field import Field
from itgen.algebra.parse import parse_field
from itgen.api.verifying import verify_plan
from itgen.errors import InputError
from itgen.model.matrices import Masked
from itgen.model.ops import Sqrt
from itgen.model.recipe import plan_from_recipe, recipe

PEXT = Sqrt(pext=True)
# One to nine words, with O ending at and beside each edge of a word and of half a word.
DEGREES = [2, 3, 7, 63, 64, 65, 66, 67, 128, 129, 130, 163, 192, 193, 194, 256, 257, 283, 385, 571]


def short_rooted(degree):
    requests = (itgen.PolynomialRequest(degree, type=kind) for kind in ("I", "IV", "II"))
    found = next(each for request in requests for each in itgen.find_polynomials(request))
    return Field.from_exponents(found.exponents)


def pext_plan(field, backend="avx2"):
    return make_plan(field, backend, methods=(), inline=False).with_ops((PEXT,))


@pytest.mark.parametrize(("index", "degree"), list(enumerate(DEGREES)))
def test_the_root_squares_to_its_operand(tmp_path, index, degree):
    field = short_rooted(degree)
    plan = pext_plan(field)
    library = build_library(plan, tmp_path, cc=("gcc", "clang")[index % 2])
    reference, low = Reference(field), 2**degree - 1
    for a in [*awkward_values(field), *(1 << bit for bit in range(64 * field.words))]:
        root = library.call("sqrt", a)
        assert root == library.call("sqrt", a, into=0) <= low
        assert reference.mul(root, root) == a & low
    assert plan_from_recipe(field, recipe(plan)).ops == (PEXT,)


@pytest.mark.parametrize("others", [(), ("pmull", "portable")])
def test_no_part_of_the_header_calls_it_constant_time(others):
    field = parse_field("163,57,49,29,0")
    plans = [make_plan(field, name, methods=()).with_ops((Sqrt(),)) for name in others]
    header = itgen.render_c([pext_plan(field, "avx512"), *plans]).header
    assert "CONSTANT_TIME 0" in header
    assert "Constant-time: NO for sqrt, on a CPU whose PEXT is not. Yes for the rest." in header
    assert re.findall(r"NOT CONSTANT-TIME.*PEXT.*\nvoid gf163_(\w+)", header) == ["sqrt"]


def test_verify_passes_it():
    require_cpu("avx2")
    assert verify_plan(pext_plan(parse_field("163,57,49,29,0"))).ok


@pytest.mark.parametrize(
    ("field", "backend", "op"),
    [
        ("163,57,49,29,0", "pclmul", PEXT),
        ("163,57,49,29,0", "avx2", replace(PEXT, method=Masked())),
        ("B-163", "avx2", PEXT),
        ("18,7,0", "avx2", PEXT),  # Type III: its root of x is short, but the product overflows.
    ],
)
def test_a_plan_that_cannot_use_it_is_refused(field, backend, op):
    with pytest.raises(InputError, match="sqrt by `pext` needs"):
        make_plan(parse_field(field), backend).with_ops((op,))
