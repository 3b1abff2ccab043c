"""The emitted square root, trace, half-trace, quadratic and change of basis, against FLINT."""

import random

import flint
import pytest
from emitted import (
    Reference,
    awkward_values,
    build_library,
    emulated_avx512_library,
    from_flint,
    make_plan,
    random_field,
    to_flint,
)

from itgen.algebra.parse import parse_field
from itgen.codegen.emit import render_c
from itgen.model.matrices import Gfni, Masked
from itgen.model.ops import Convert, HalfTrace, Quadratic, Solver, Sqrt, Trace
from itgen.model.recipe import plan_from_recipe, recipe
from itgen.model.table import Table

METHODS = [Table(4, "packed"), Masked(), Table(5, "aligned"), Table(3, "paper"), Table(1, "packed")]
BACKENDS = ["avx2", "portable", "pclmul"]
FRIENDLY = [
    "163,57,49,29,0",
    "233,159,0",
    "127,126,0",
    "48,38,4,1,0",
    "6,3,0",
    "283,97,89,87,0",
]


def conjugates(field, value):
    modulus, powers = Reference(field).modulus, [to_flint(value)]
    for _ in range(field.degree - 1):
        powers.append(powers[-1] * powers[-1] % modulus)
    return powers


def least_root(field, other):
    ring = flint.fmpz_mod_poly_ctx(2)
    bits = [field.polynomial >> i & 1 for i in range(field.degree + 1)]
    context = flint.fq_default_ctx(modulus=ring(bits), fq_type="FQ_NMOD")
    terms = [other.polynomial >> i & 1 for i in range(field.degree + 1)]
    roots = flint.fq_default_poly_ctx(context)(terms).roots()
    return min(sum(int(bit) << i for i, bit in enumerate(root.to_list())) for root, _ in roots)


def check_roots(library):
    field = library.field
    reference, low = Reference(field), 2**field.degree - 1
    for index, a in enumerate(awkward_values(field)):
        into, powers = (None, 0)[index % 2], conjugates(field, a & low)
        trace = from_flint(sum(powers))
        assert library.call("sqrt", a, into=into) == from_flint(powers[-1])
        assert library.function("trace")(library.element(a)) == trace
        if field.degree % 2:
            assert library.call("half_trace", a, into=into) == from_flint(sum(powers[::2]))
        operand = library.element(a)
        result = library.element(-1) if into is None else operand
        assert library.function("solve_quadratic")(result, operand) == trace
        root = library.value(result)
        assert root & ~low == root & 1 == 0
        assert root == 0 if trace else reference.mul(root, root) ^ root == a & low


def check_conversion(library, other):
    field = library.field
    ours, theirs, low = Reference(field), Reference(other), 2**field.degree - 1
    if field.degree < 70:
        assert library.call("import", 2) == (2 if other == field else least_root(field, other))
    assert library.call("import", 2) == min(
        map(from_flint, conjugates(field, library.call("import", 2)))
    )
    values = awkward_values(field)
    for index, a in enumerate(values):
        into, b = (None, 0)[index % 2], values[index - 1]
        image = library.call("import", a, into=into)
        assert image <= low
        assert library.call("export", image | a & ~low, into=into) == a & low
        product = library.call("import", theirs.mul(a & low, b & low))
        assert product == ours.mul(image, library.call("import", b))


def plan_with_ops(field, backend, other, generator, *, split=True):
    def method():
        return generator.choice(METHODS)

    halvings = generator.choice(
        [0, 1, generator.randint(1, most := Solver.most_halvings(field)), most]
    )
    solver = method(), halvings
    ops = (
        Sqrt(None if split else method()),
        Trace(),
        *[HalfTrace(*solver)] * (field.degree % 2),
        Quadratic(*generator.choice([solver, solver, (method(), 0)])),
        Convert(None if other == field else method(), other=other),
    )
    return make_plan(field, backend, methods=(), inline=False).with_ops(ops)


def check_field(field, backend, folder, split=True):
    generator = random.Random(field.polynomial)
    other = random_field(field.degree, generator.choice(["sparse", "dense"]), generator)
    plan = plan_with_ops(field, backend, other, generator, split=split)
    library = build_library(plan, folder, flags=["-O1"])
    check_roots(library)
    check_conversion(library, other)
    assert plan_from_recipe(field, recipe(plan)).ops == plan.ops


@pytest.mark.parametrize(
    ("index", "degree"),
    list(enumerate([2, 3, 4, 5, 7, 8, 16, 33, 63, 64, 65, 127, 128, 129, 191, 192, 193, 257])),
)
def test_random_fields(tmp_path, index, degree):
    field = random_field(degree, ("sparse", "dense", "top")[index // 3 % 3], random.Random(degree))
    check_field(field, BACKENDS[index % 3], tmp_path, split=index % 5 != 4)


@pytest.mark.parametrize(("index", "name"), list(enumerate([*FRIENDLY, "B-163", "B-233"])))
def test_friendly_and_standard_fields(tmp_path, index, name):
    check_field(parse_field(name), BACKENDS[(index + 1) % 3], tmp_path)


@pytest.mark.parametrize("name", [*FRIENDLY, "B-163", "B-233", "571,193,185,5,0"])
def test_avx512(tmp_path, name):
    check_field(parse_field(name), "avx512", tmp_path)


def test_avx512_on_any_x86_cpu(tmp_path):
    ops = Sqrt(), Trace(), HalfTrace(Gfni(), 2), Quadratic(Gfni(), 2)
    plan = make_plan(parse_field(FRIENDLY[0]), "avx512", methods=(), inline=False).with_ops(ops)
    assert "_mm_shldi_epi64" in render_c(plan).source
    check_roots(emulated_avx512_library(plan, tmp_path))


def test_equal_polynomials_convert_by_the_identity(tmp_path):
    field = parse_field("aes")
    plan = make_plan(field, "portable", methods=()).with_ops((Convert(other=field),))
    library = build_library(plan, tmp_path, cc="clang")
    assert plan.ops_memory_bytes == 0
    assert [library.call(name, 0x1FE) for name in ("import", "export")] == [0xFE, 0xFE]


def test_the_header_says_which_functions_leak():
    plan = make_plan(parse_field(163), methods=())
    leaky = plan.with_ops((Sqrt(), Quadratic(Table(4, "packed"))))
    safe = plan.with_ops((Sqrt(), Quadratic(Masked(), 3)))
    assert (leaky.constant_time, safe.constant_time) == (False, True)
    counts = [render_c(each).header.count("depend on a, and the cache") for each in (leaky, safe)]
    assert counts == [1, 0]


@pytest.mark.parametrize("backend", ["portable", "pclmul"])
def test_a_halving_that_leaves_nothing_draws_no_warning(backend, tmp_path):
    plan = make_plan(parse_field(2), backend, methods=()).with_ops((Quadratic(METHODS[0], 1),))
    library = build_library(plan, tmp_path)
    # In GF(4), x^2 + x = 1.
    assert library.call("solve_quadratic", 1) == 0b10
