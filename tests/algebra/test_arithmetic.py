"""The algebra against FLINT, which shares no code with it."""

from itertools import combinations

import pytest
from flint import nmod_poly
from hypothesis import given
from hypothesis import strategies as st

from itgen.algebra import factor, linear, poly, sparse
from itgen.algebra.field import Field
from itgen.algebra.names import NAMED_EXPONENTS, PAPER_FIELDS
from itgen.algebra.parse import parse_field
from itgen.errors import InputError

polynomials = st.integers(0, 2**300)
dense = st.integers(4, 2**200)
sparse_moduli = st.sets(st.integers(2, 200), min_size=1, max_size=4).map(
    lambda exponents: poly.from_exponents(exponents) | 1
)


def to_flint(value):
    return nmod_poly([value >> bit & 1 for bit in range(value.bit_length())], 2)


def factors(value):
    return to_flint(value).factor()[1]


def flint_irreducible(value):
    return [times for _, times in factors(value)] == [1]


@given(polynomials, dense)
def test_ring_operations(left, right):
    a, b = to_flint(left), to_flint(right)
    assert to_flint(poly.multiply(left, right)) == a * b
    assert to_flint(poly.square(left)) == a * a
    assert tuple(map(to_flint, poly.divide(left, right))) == divmod(a, b)
    assert to_flint(poly.gcd(left, right)) == a.gcd(b)


@given(polynomials, dense | sparse_moduli)
def test_reduction(value, modulus):
    assert to_flint(poly.Modulus(modulus).reduce(value)) == to_flint(value) % to_flint(modulus)


def test_irreducibility_of_every_small_polynomial():
    for value in range(2, 2048):
        assert factor.is_irreducible(value) == flint_irreducible(value), bin(value)


@given(dense | sparse_moduli)
def test_smallest_factor(value):
    found = to_flint(factor.smallest_factor(value))
    expected = [each for each, _ in factors(value)]
    assert found in expected
    assert found.degree() == min(each.degree() for each in expected)


def test_a_product_of_two_large_factors_is_refused():
    first, second = (parse_field(name).polynomial for name in ("B-163", "c2pnb163v1"))
    with pytest.raises(InputError, match=r"has the factor x\^163\+"):
        Field.from_exponents(poly.exponents(poly.multiply(first, second)))


@given(st.sampled_from(["aes", "polyval", "B-163"]), st.integers(1, 170), polynomials)
def test_frobenius(name, power, value):
    field = parse_field(name)
    value %= 1 << field.degree
    expected = to_flint(value).pow_mod(2**power, to_flint(field.polynomial))
    assert to_flint(linear.frobenius(field, power)(value)) == expected


@pytest.mark.parametrize("exponents", NAMED_EXPONENTS)
def test_named_fields_are_irreducible(exponents):
    assert flint_irreducible(poly.from_exponents(exponents))


def test_swan_gives_the_parity_of_the_factors():
    for degree in range(2, 70):
        for middle in range(1, degree):
            count = sum(times for _, times in factors(1 << degree | 1 << middle | 1))
            assert sparse.swan_rules_out(degree, middle) == (count % 2 == 0), (degree, middle)


def least_by_flint(degree):
    for middles in (1, 3):
        for top in range(1, degree):
            rests = combinations(range(1, top), middles - 1)
            for value in sorted(poly.from_exponents((degree, top, *rest, 0)) for rest in rests):
                if flint_irreducible(value):
                    return value


@pytest.mark.parametrize("degree", [*range(2, 70), 127, 128, 129, 191, 192, 193, 256])
def test_least_polynomial(degree):
    found = poly.from_exponents((degree, *sparse.least_irreducible(degree)))
    assert found == least_by_flint(degree)


@pytest.mark.parametrize("degree", [63, 64, 65, 150])
def test_the_filters_drop_no_irreducible_polynomial(degree):
    tails = [(top, top // 2, 1, 0) for top in range(4, degree)]
    expected = [tail for tail in tails if flint_irreducible(poly.from_exponents((degree, *tail)))]
    assert list(sparse.irreducible_among(degree, tails)) == expected


def test_the_largest_degree():
    assert parse_field(2048).exponents == (2048, 19, 14, 13, 0)


def test_the_papers_fields_are_the_least_but_for_two():
    differing = [
        str(field)
        for field in PAPER_FIELDS
        if field.exponents[1:] != sparse.least_irreducible(field.degree)
    ]
    assert differing == ["x^127+x^63+1", "x^239+x^158+1"]
    assert [field.degree for field in PAPER_FIELDS] == [127, 163, 193, 233, 239, 283, 409, 571]
