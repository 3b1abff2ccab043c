"""The change of basis between two polynomials of one degree.

It needs a root, in the field K, of the other polynomial F. K[y]/F is m copies of K, one for each
root. The trace of b y is 0 or 1 in each copy, so a product of a few such traces is 1 in one copy
alone, and there y is that root. Unlike the usual gcds, these products suit the FFT.

An element of K[y]/F is a matrix of bits: a row for each power of y, a column for each of x.
"""

import random
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.field import Field
from itgen.algebra.linear import LinearMap
from itgen.algebra.roots import map_through

Bits = NDArray[np.uint8]


@lru_cache(maxsize=8)
def import_map(field: Field, other: Field) -> LinearMap:
    """From the other basis to the field's. Its x goes to the least root, as an integer."""
    for root in _likely_roots(field, other):
        least, powers = min(_conjugates(field, root)), [1]
        for _ in range(field.degree):
            powers.append(field.modulus.multiply(powers[-1], least))
        if LinearMap(tuple(powers), field.degree)(other.polynomial) == 0:
            break
    return LinearMap(tuple(powers[:-1]), field.degree)


def export_map(field: Field, other: Field) -> LinearMap:
    images = import_map(field, other).images
    return map_through([(image, 1 << bit) for bit, image in enumerate(images)])


def _likely_roots(field: Field, other: Field) -> Iterator[int]:
    """Endless. The seed changes only how soon a root comes."""
    degree, modulus, generator = field.degree, field.modulus, random.Random(0)
    conjugates_of_y = _matrix(_conjugates(other, 0b10)).T
    chosen: Bits | None = None
    while True:
        conjugates = _matrix(_conjugates(field, generator.getrandbits(degree)))
        product = _parity(conjugates_of_y @ conjugates)
        if chosen is not None:
            product = _multiply(chosen, product, field, other)
        if not product.any():
            continue
        chosen = product
        # With one root r left, this is a multiple of F / (y + r), whose two ends both tell r.
        first, second, top = (_integer(chosen[row]) for row in (0, -2, -1))
        root = modulus.multiply(second, modulus.inverse(top)) ^ other.polynomial >> degree - 1 & 1
        if top and modulus.multiply(root, first) == top:
            yield root


def _conjugates(field: Field, value: int) -> list[int]:
    values = [value]
    for _ in range(field.degree - 1):
        values.append(field.modulus.square(values[-1]))
    return values


def _multiply(left: Bits, right: Bits, field: Field, other: Field) -> Bits:
    from scipy import fft

    length = 2 * field.degree - 1
    shape = (fft.next_fast_len(length, real=True),) * 2
    spectrum = fft.rfft2(left.astype(float), shape)
    spectrum *= fft.rfft2(right.astype(float), shape)
    product = _parity(fft.irfft2(spectrum, shape, overwrite_x=True)[:length, :length])
    return _reduce_rows(_reduce_rows(product, other).T, field).T


def _reduce_rows(bits: Bits, field: Field) -> Bits:
    rows, tail = np.packbits(np.ascontiguousarray(bits), axis=1), np.array(field.exponents[1:])
    for row in reversed(range(field.degree, len(rows))):
        rows[tail + row - field.degree] ^= rows[row]
    return np.unpackbits(rows[: field.degree], axis=1, count=bits.shape[1])


def _parity(sums: NDArray[np.floating]) -> Bits:
    return ((sums + 0.5).astype(np.int32) & 1).astype(np.uint8)


def _matrix(values: list[int]) -> NDArray[np.float32]:
    size = -(-len(values) // 8)
    data = np.frombuffer(b"".join(value.to_bytes(size, "little") for value in values), np.uint8)
    bits = np.unpackbits(data.reshape(-1, size), axis=1, count=len(values), bitorder="little")
    return bits.astype(np.float32)


def _integer(bits: Bits) -> int:
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
