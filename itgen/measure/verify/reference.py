"""The field by its definitions, a bit at a time. It imports nothing that the emitter uses."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import compress
from operator import xor


def combine(images: Sequence[int], value: int) -> int:
    """The sum of the images that the bits of the value select."""
    return reduce(xor, compress(images, map("1".__eq__, reversed(f"{value:b}"))), 0)


class Reference:
    def __init__(self, exponents: Sequence[int]) -> None:
        self.degree = max(exponents)
        self.modulus = sum(1 << exponent for exponent in exponents)
        self.mask = (1 << self.degree) - 1
        self._inverses = {0: 0}

    def shifts(self, value: int, count: int) -> list[int]:
        """value * x^i, for each i below the count."""
        shifted = []
        for _ in range(count):
            shifted.append(value)
            value <<= 1
            if value >> self.degree:
                value ^= self.modulus
        return shifted

    def powers(self, base: int, count: int) -> list[int]:
        """base^i, for each i below the count."""
        times_base, powers = self.shifts(base, self.degree), [1]
        while len(powers) < count:
            powers.append(combine(times_base, powers[-1]))
        return powers

    def mul(self, a: int, b: int) -> int:
        return combine(self.shifts(a, b.bit_length()), b)

    def sqr(self, a: int) -> int:
        return combine(self._squares, a)

    def conjugates(self, a: int) -> list[int]:
        """a^(2^i), for each i below the degree."""
        conjugates = [a]
        while len(conjugates) < self.degree:
            conjugates.append(self.sqr(conjugates[-1]))
        return conjugates

    def inv(self, a: int) -> int:
        """By Euclid's algorithm, which keeps u = s * a and v = t * a."""
        if a not in self._inverses:
            u, s, v, t = a, 1, self.modulus, 0
            while u != 1:
                if u < v:
                    u, s, v, t = v, t, u, s
                shift = u.bit_length() - v.bit_length()
                u, s = u ^ v << shift, s ^ t << shift
            self._inverses[a] = s
        return self._inverses[a]

    def trace(self, a: int) -> int:
        return (a & self.trace_vector).bit_count() & 1

    @cached_property
    def trace_vector(self) -> int:
        """Bit i is the trace of multiplication by x^i: the sum over j of bit j of x^(i+j)."""
        vector = 0
        for exponent, power in enumerate(self.shifts(1, 2 * self.degree - 1)):
            mirrored = int(f"{power:0{self.degree}b}"[::-1], 2)
            vector ^= mirrored << exponent >> self.degree - 1
        return vector & self.mask

    @cached_property
    def _squares(self) -> list[int]:
        return self.shifts(1, 2 * self.degree)[::2]
