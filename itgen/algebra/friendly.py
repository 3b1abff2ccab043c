"""Square-root friendly polynomials: Avanzi's four types, and tests that their shape makes cheap.

For types I, II and IV the root of x is a polynomial V of degree ceil(m/2), and V^2 + x is the
field's polynomial times x, x + 1 or 1. Type III is a trinomial whose root is short but not low.
"""

from collections.abc import Sequence
from typing import Literal, get_args

from itgen.algebra import poly

FriendlyType = Literal["I", "II", "III", "IV"]
TYPES: tuple[FriendlyType, ...] = get_args(FriendlyType)
COFACTORS: dict[FriendlyType, int] = {"I": 0b10, "II": 0b11, "IV": 0b1}

_X = 0b10
_EVEN_BITS = bytes(sum((byte >> 2 * i & 1) << i for i in range(4)) for byte in range(256))
_ODD_BITS = bytes(_EVEN_BITS[byte >> 1] for byte in range(256))


def unzip(value: int) -> tuple[int, int]:
    """The polynomials E and O with value = E^2 + x O^2."""
    data = value.to_bytes(value.bit_length() // 8 + 1, "little")
    low, high, number = data[::2], data[1::2], int.from_bytes
    return (
        number(low.translate(_EVEN_BITS), "little")
        | number(high.translate(_EVEN_BITS), "little") << 4,
        number(low.translate(_ODD_BITS), "little")
        | number(high.translate(_ODD_BITS), "little") << 4,
    )


def types_of(polynomial: int) -> tuple[FriendlyType, ...]:
    """The types whose shape it has. Only x^m + x + 1 has two: IV, which says more, and III."""
    degree, *tail = poly.exponents(polynomial)
    types = [
        kind
        for kind, cofactor in COFACTORS.items()
        if unzip(poly.multiply(polynomial, cofactor))[1] == 1
    ]
    if degree % 2 == 0 and len(tail) == 2 and tail[0] % 2 and 2 * tail[0] <= degree:
        types.append("III")
    return tuple(types)


def has_odd_factor_count(root: Sequence[int]) -> bool:
    """Whether V^2 + x has an odd number of factors, given V's exponents, highest first.

    By Stickelberger's theorem its discriminant modulo 8 tells. As its derivative is 1, that comes
    down to V's degree, and the sum of p(2k - 1) over V's odd exponents k, where p(i) is the sum of
    the i-th powers of V's zeros.
    """
    degree = root[0]
    gaps = [degree - exponent for exponent in root[1:]]
    # The series of the p(i) is u E'/E, where E is V reversed, and 1/E = E(u) E(u^2) E(u^4) ...
    sums = sum(1 << gap for gap in gaps if gap % 2)
    while gaps:
        factor = sums
        for gap in gaps:
            sums ^= factor << gap
        sums &= (1 << 2 * degree) - 1
        gaps = [2 * gap for gap in gaps if gap < degree]
    flips = sum(sums >> 2 * exponent - 1 & 1 for exponent in root if exponent % 2)
    return (degree // 2 + flips) % 2 == 1


def is_parity_settled(root: Sequence[int]) -> bool:
    """Whether no further term of V, below the last of these, changes `has_odd_factor_count`.

    With n the degree and the other exponents at most n/2, what counts is pairs of them with
    2k + l = n + 1, and for odd n the pair of 0 and 1. The exponent 0 may be given early.
    """
    degree, *middle = (exponent for exponent in root if exponent)
    if not middle or (degree % 2 and root[-1] == 0):
        return False
    return 2 * middle[0] + middle[-1] <= degree + 1


def passes_fermat(degree: int, root: Sequence[int]) -> bool:
    """Whether x is its own root of order 2^degree. Unlike squarings, roots need no reduction."""
    value = _X
    for _ in range(degree):
        value, odd = unzip(value)
        for exponent in root:
            value ^= odd << exponent
    return value == _X
