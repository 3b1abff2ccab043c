import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from itgen.algebra.parse import parse_field
from itgen.errors import InputError
from itgen.model.chain import Link, Step, chain_program, program_chain, summarise
from itgen.model.costs import Costs
from itgen.model.program import Map, Multiply, Square, check_inverts, memory_bytes
from itgen.model.table import Table

AES = parse_field("aes")
B4, B2 = Table(4), Table(2)
CHAIN = [Link(2, 1), Link(3, 1), Link(6, 3, ((3, B4),)), Link(7, 1)]
PROGRAM = chain_program(CHAIN)


@pytest.mark.parametrize(
    ("table", "degree", "size"),
    [
        (Table(8), 127, 16 * 256 * 16),
        (Table(8), 283, 36 * 256 * 48),
        (Table(8, "packed"), 283, (32 * 256 + 3 * 128 + 64) * 40),
        (Table(8, "aligned"), 283, (32 * 256 + 3 * 128 + 64) * 64),
    ],
)
def test_table_sizes(table, degree, size):
    assert table.size_bytes(degree) == size


@given(st.integers(2, 2048), st.integers(1, 16), st.sampled_from(["packed", "aligned"]))
def test_uneven_windows_tile_the_input_within_words(degree, block, layout):
    position = row = 0
    for window in Table(block, layout).windows(degree):
        assert (window.position, window.first_row) == (position, row)
        assert 1 <= window.width <= min(block, 64 - position % 64)
        position += window.width
        row += 1 << window.width
    assert position == degree


def test_a_chain_and_its_program_lead_to_each_other():
    check_inverts(PROGRAM, AES)
    assert program_chain(PROGRAM) == CHAIN
    assert summarise(PROGRAM)[1:3] == (Step(3, 1, "square"), Step(6, 3, "table", 4))


def test_a_program_that_is_no_plain_chain_has_no_steps():
    program = (Square(0, 1), Square(1, 1), Multiply(1, 2))
    check_inverts(program, parse_field(3))
    assert summarise(program) is None


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (PROGRAM[:-1], "does not compute"),
        ((), "does not compute"),
        ((Square(1, 1),), "not made yet"),
        ((Square(0, 10**15),), "1 to m-1 times"),
        ((*PROGRAM, PROGRAM[-1]), "nothing reads"),
    ],
)
def test_wrong_programs(program, cause):
    with pytest.raises(InputError, match=cause):
        check_inverts(program, AES)


def test_a_table_used_twice_is_held_once():
    assert memory_bytes((Map(0, 2, B4), Map(1, 2, B4)), AES) == B4.size_bytes(8)


def test_price_counts_the_final_squaring():
    assert Costs(AES, 100, 1, {B4: (10, 20)}).price(PROGRAM) == 4 * 100 + 4 * 1 + 10


def test_lookups_grow_dearer_with_the_bytes_in_use():
    costs, size = Costs(AES, 100, 1, {B4: (10, 20)}), B4.size_bytes(8)
    totals = (size, size * 3 // 2, 2 * size, 2 * size + 1)
    assert [costs.lookup(B4, total) for total in totals] == [10, 15, 20, math.inf]
    assert costs.lookup(B2, size) == math.inf


@pytest.mark.parametrize(
    ("c_mul", "tau", "cause"),
    [
        *((cost, (1,), "c_mul is") for cost in (0, -1, math.nan, math.inf)),
        (1, (math.nan,), "tau for B=4 is nan"),
        (1, (), "empty"),
        (1, (5, 6, 4), "falls from 6 to 4 at 3 tables"),
    ],
)
def test_bad_costs(c_mul, tau, cause):
    with pytest.raises(InputError, match=cause):
        Costs(AES, c_mul, 1, {B4: tau})
