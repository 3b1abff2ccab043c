"""Irreducibility, and a factor to show when it fails."""

from functools import lru_cache

from itgen.algebra import poly

_X = 0b10
# Most reducible polynomials have a factor of at most this degree, found long before Rabin's test.
_SMALL_FACTOR_DEGREE = 24


@lru_cache(maxsize=256)
def is_irreducible(candidate: int) -> bool:
    """Rabin's test, with an early exit on small factors."""
    degree = poly.degree(candidate)
    if degree < 2:
        return degree == 1
    modulus, power = poly.Modulus(candidate), _X
    for step in range(1, degree):
        power = modulus.square(power)
        worth_a_gcd = step <= _SMALL_FACTOR_DEGREE or degree % step == 0
        if worth_a_gcd and poly.gcd(candidate, power ^ _X) != 1:
            return False
    return modulus.square(power) == _X


def smallest_factor(candidate: int) -> int:
    """An irreducible factor of least degree; the polynomial itself if it is irreducible."""
    modulus, power = poly.Modulus(candidate), _X
    for step in range(1, modulus.degree // 2 + 1):
        power = modulus.square(power)
        common = poly.gcd(candidate, power ^ _X)
        if common != 1:
            return _split_equal_degree(common, step)
    return candidate


def _split_equal_degree(product: int, degree: int) -> int:
    """One factor of a product of distinct irreducibles of this degree.

    The traces of x, x^2, ... span all traces, so some power tells any two factors apart.
    """
    for exponent in range(1, poly.degree(product)):
        if poly.degree(product) == degree:
            break
        modulus = poly.Modulus(product)
        conjugate, trace = modulus.reduce(1 << exponent), 0
        for _ in range(degree):
            trace ^= conjugate
            conjugate = modulus.square(conjugate)
        common = poly.gcd(product, trace)
        if common != 1:
            product = common
    return product
