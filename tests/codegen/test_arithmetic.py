"""The emitted functions, compiled and compared with FLINT."""

import ctypes
import random

import pytest
from emitted import (
    awkward_values,
    build_library,
    check_arithmetic,
    emulated_avx512_library,
    make_plan,
    plan_of,
    random_field,
)

from itgen.algebra.parse import parse_field
from itgen.codegen.emit import render_c
from itgen.model.backends import BACKENDS
from itgen.model.chain import Link, chain_program
from itgen.model.matrices import Gfni, Masked
from itgen.model.program import Multiply, Square
from itgen.model.table import Table

DEGREES = [2, 3, 7, 17, 63, 64, 65, 127, 128, 129, 190, 193, 256, 300, 383, 420, 513]
DIRTY_MEMORY = """
#include <string.h>
void *__real_aligned_alloc(size_t, size_t);
void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return memset(__real_aligned_alloc(alignment, size), 0x5a, size);
}
"""


def random_plan(field, backend, generator):
    layouts = ("paper", "packed", "aligned")
    methods = [Table(generator.randint(1, 7), generator.choice(layouts)) for _ in range(3)]
    methods[generator.randrange(3)] = Masked()
    return make_plan(
        field,
        backend,
        methods[: generator.randint(1, 3)],
        generator.choice(("static", "runtime")),
        product=generator.choice(BACKENDS[backend].products),
        square=generator.choice(BACKENDS[backend].squares),
        reduction=generator.choice(("shifts", "clmul")),
        square_reduction=generator.choice(("shifts", "clmul")),
        lazy=generator.random() < 0.5,
        inline=field.words <= 4 and generator.random() < 0.5,
    )


@pytest.mark.parametrize("backend", ["portable", "pclmul", "avx2", "avx512"])
@pytest.mark.parametrize("degree", DEGREES)
def test_random_fields_kernels_and_tables(degree, backend, tmp_path):
    generator = random.Random(f"{degree} {backend}")
    field = random_field(degree, generator.choice(("sparse", "top", "dense")), generator)
    plan = random_plan(field, backend, generator)
    check_arithmetic(build_library(plan, tmp_path, generator.choice(("gcc", "clang"))))


@pytest.mark.parametrize(
    ("name", "backend"),
    [
        ("polyval", "pclmul"),
        ("ghash", "portable"),
        ("239", "avx2"),
        ("571", "avx2"),
        ("2048", "pclmul"),
    ],
)
def test_standard_and_largest_fields(name, backend, tmp_path):
    plan = make_plan(parse_field(name), backend, [Table(2, "packed")])
    check_arithmetic(build_library(plan, tmp_path))


@pytest.mark.parametrize("tables", ["static", "runtime"])
@pytest.mark.parametrize(("degree", "block"), [(7, 16), (64, 10), (128, 12), (409, 6)])
def test_paper_windows_that_straddle_words_or_pass_the_end(degree, block, tables, tmp_path):
    plan = make_plan(parse_field(degree), "portable", [Table(block)], tables)
    check_arithmetic(build_library(plan, tmp_path))


@pytest.mark.parametrize("backend", ["portable", "pclmul", "avx2"])
@pytest.mark.parametrize(
    ("degree", "tables"), [(5, "runtime"), (125, "static"), (129, "runtime"), (239, "static")]
)
def test_masked_matrices(degree, tables, backend, tmp_path):
    plan = make_plan(parse_field(degree), backend, [Masked()] * 2, tables)
    assert plan.constant_time
    check_arithmetic(build_library(plan, tmp_path))


def test_a_table_twice_then_squarings_and_one_power_in_two_layouts(tmp_path):
    small, large = Table(3, "packed"), Table(5, "aligned")
    chain = [Link(2, 1), Link(4, 2), Link(5, 1), Link(9, 5, ((4, small),))]
    chain += [Link(18, 9, ((4, small), (4, large)))]
    check_arithmetic(
        build_library(plan_of(chain_program(chain), parse_field(19), "portable"), tmp_path)
    )


def test_a_program_that_is_no_plain_chain(tmp_path):
    # x^14 as x^2 * x^4 * x^8.
    program = (Square(0, 1), Square(1, 1), Square(2, 1), Multiply(1, 2), Multiply(4, 3))
    plan = plan_of(program, parse_field(4), "portable")
    assert plan.steps is None
    check_arithmetic(build_library(plan, tmp_path))


@pytest.mark.parametrize(
    ("degree", "layout", "tables"),
    [
        (163, "aligned", "runtime"),
        (409, "paper", "static"),
        (571, "packed", "static"),
        (571, "aligned", "static"),
    ],
)
def test_avx512_on_any_x86_cpu(degree, layout, tables, tmp_path):
    plan = make_plan(
        parse_field(degree),
        "avx512",
        [Table(4, layout), Gfni(), Masked()],
        tables,
        square="spread",
        inline=False,
    )
    assert "_mm512_gf2p8affine" in render_c(plan).source
    check_arithmetic(emulated_avx512_library(plan, tmp_path))


@pytest.mark.parametrize(
    ("degree", "tables"),
    [(3, "static"), (8, "runtime"), (9, "static"), (17, "runtime"), (233, "static")],
)
def test_gfni_matrices_of_odd_and_even_byte_counts(degree, tables, tmp_path):
    plan = make_plan(parse_field(degree), "avx512", [Gfni()] * 2, tables)
    assert "_mm512_gf2p8affine" in render_c(plan).source
    check_arithmetic(build_library(plan, tmp_path))


@pytest.mark.parametrize(
    ("degree", "backend", "tables"),
    [
        (513, "portable", "runtime"),
        (571, "avx512", "runtime"),
        (577, "pclmul", "static"),
        (641, "avx2", "runtime"),
        (767, "avx512", "static"),
        (1025, "pclmul", "runtime"),
    ],
)
def test_rows_whose_tails_are_held_apart(degree, backend, tables, tmp_path):
    method = Table(3, "aligned")
    assert method.head_words(degree) < method.row_words(degree)
    plan = make_plan(parse_field(degree), backend, [method] * 2, tables)
    assert method.size_bytes(degree) % 64 == 0
    # Fresh memory is mostly zero, which would hide a word that is never filled in.
    (tmp_path / "dirty.c").write_text(DIRTY_MEMORY)
    flags = "-O1", "-Wl,--wrap=aligned_alloc", tmp_path / "dirty.c"
    check_arithmetic(build_library(plan, tmp_path, flags=flags))


@pytest.mark.parametrize("degree", [2, 8, 64, 65, 163])
def test_bytes_and_comparisons(degree, tmp_path):
    field = parse_field(degree)
    library = build_library(make_plan(field, "portable", []), tmp_path)
    length, low = -(-degree // 8), 2**degree - 1
    values = awkward_values(field)
    for value, other in zip(values, values[1:] + values[:1], strict=True):
        element = library.element(value)
        assert library.function("is_zero")(element) == (value & low == 0)
        assert library.function("equal")(element, library.element(value & low)) == 1
        same = library.function("equal")(element, library.element(other))
        assert same == ((value ^ other) & low == 0)
        for suffix, order in (("", "big"), ("_le", "little")):
            out = ctypes.create_string_buffer(b"!" * (length + 1), length + 1)
            library.function(f"to_bytes{suffix}")(out, element)
            assert out.raw == (value & low).to_bytes(length, order) + b"!"
            encoded, read = value % 256**length, library.element(-1)
            status = library.function(f"from_bytes{suffix}")(read, encoded.to_bytes(length, order))
            assert (status != 0, library.value(read)) == (encoded > low, value & low)
