"""The emitted divsteps inverse, against FLINT."""

import random

import pytest
from driven import SANITIZED, build_driver, divsteps_plan
from emitted import Reference, awkward_values, build_library, check_arithmetic, random_field

from itgen.algebra import factor, poly
from itgen.algebra.field import Field
from itgen.algebra.parse import parse_field
from itgen.codegen.emit import render_c

BACKENDS = ("pclmul", "portable", "avx2")


def hard_values(field):
    """Values and inverses of many degrees, so that the first and the last quotient take many sizes.

    An inverse of degree m - 1 is the worst case: only the very last step finds it.
    """
    generator, reference = random.Random(field.degree), Reference(field)
    degrees = {*range(0, field.degree, 1 + field.degree**2 // 8000), field.degree - 1}
    values = [1 << d | tail for d in sorted(degrees) for tail in (0, generator.getrandbits(d))]
    values += [field.polynomial >> 1, field.polynomial ^ 1 << field.degree]
    return values + [reference.inv(value) for value in values]


def inverses(field, values):
    reference = Reference(field)
    return [reference.inv(value % 2**field.degree) for value in values]


@pytest.mark.parametrize("degree", range(2, 13))
def test_every_element_of_tiny_fields(degree, tmp_path):
    polynomials = [
        f for f in range(2**degree + 1, 2 ** (degree + 1), 2) if factor.is_irreducible(f)
    ]
    field = Field.from_exponents(poly.exponents(polynomials[-1]))
    library = build_library(divsteps_plan(field, BACKENDS[degree % 2]), tmp_path, flags=["-O1"])
    values = range(2**degree)
    assert [library.call("inv", value) for value in values] == inverses(field, values)


# Edges of words, and last rounds of 63, 1, 21, 23, 41 and 43 steps.
EDGES = (32, 33, 43, 53, 63, 64, 65, 74, 75, 84, 85, 95, 127, 128, 129, 192, 193, 256, 571)


@pytest.mark.parametrize(("index", "degree"), list(enumerate(EDGES)))
def test_hard_values_in_random_fields(index, degree, tmp_path):
    field = random_field(degree, ("dense", "sparse")[index % 2], random.Random(degree))
    plan = divsteps_plan(field, BACKENDS[index % 3])
    library = build_library(plan, tmp_path, cc=("gcc", "clang")[index // 2 % 2])
    check_arithmetic(library)
    values = hard_values(field)
    assert [library.call("inv", value) for value in values] == inverses(field, values)


@pytest.mark.parametrize(
    ("degree", "backend", "cc", "flags"),
    [
        (2048, "pclmul", "gcc", ["-O0"]),
        (7, "portable", "clang", SANITIZED),
        (64, "pclmul", "clang", SANITIZED),
        (65, "avx2", "gcc", SANITIZED),
        (191, "portable", "gcc", ["-std=c99", *SANITIZED]),
        (233, "pclmul", "clang", ["-Os"]),
        (233, "pmull", "aarch64-linux-gnu-gcc", ["-O2", "-static"]),
    ],
)
def test_other_builds(degree, backend, cc, flags, tmp_path):
    field = parse_field(degree)
    drive = build_driver(divsteps_plan(field, backend), "each(f_inv)", tmp_path, cc, flags)
    values = awkward_values(field) + hard_values(field)
    assert drive(values) == inverses(field, values)


def test_holds_no_table_and_says_that_it_is_constant_time():
    header = render_c(divsteps_plan(parse_field(233), "pclmul")).header
    assert "465 divsteps" in header
    assert "#define GF233_TABLE_BYTES 0\n" in header
    assert "#define GF233_CONSTANT_TIME 1\n" in header
