"""The reference for a field over a subfield, which uses no logarithm, and a check of the tables."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from itgen.measure.verify.build import Build
from itgen.measure.verify.calls import Call, make_calls
from itgen.measure.verify.outcome import Check
from itgen.measure.verify.reference import Reference, combine
from itgen.measure.verify.results import short
from itgen.wording import counted


class CompositeReference(Reference):
    """Bit jR + i stands for z^i y^j. The two polynomials are given by their exponents."""

    def __init__(self, subfield: Sequence[int], extension: Sequence[int]) -> None:
        self._inner, self._outer = Reference(subfield), Reference(extension)
        self.bits, self.length = self._inner.degree, self._outer.degree
        super().__init__([self.bits * exponent for exponent in extension])
        self._ones = sum(1 << self.bits * place for place in range(self.length + 1))

    def shifts(self, value: int, count: int) -> list[int]:
        """value times each of the first `count` elements of the basis."""
        shifted: list[int] = []
        while len(shifted) < count:
            shifted += self._times_powers_of_z(value)
            value = self._times_y(value)
        return shifted[:count]

    def scale(self, value: int, coefficient: int) -> int:
        return combine(self._times_powers_of_z(value), coefficient)

    def inv(self, a: int) -> int:
        """By Euclid's algorithm, which keeps u = s * a and v = t * a, and keeps u monic."""
        if a not in self._inverses:
            u, s, v, t = a, 1, self.modulus, 0
            while True:
                factor = self._inner.inv(u >> self._top(u))
                u, s = self.scale(u, factor), self.scale(s, factor)
                if u == 1:
                    break
                while (shift := self._top(v) - self._top(u)) >= 0:
                    factor = v >> self._top(v)
                    v, t = v ^ self.scale(u, factor) << shift, t ^ self.scale(s, factor) << shift
                u, s, v, t = v, t, u, s
            self._inverses[a] = s
        return self._inverses[a]

    @cached_property
    def trace_vector(self) -> int:
        """The trace of z^i y^j is that of z^i in its field times that of y^j in its own."""
        places = (place for place in range(self.length) if self._outer.trace(1 << place))
        return sum(self._inner.trace_vector << self.bits * place for place in places)

    @cached_property
    def _squares(self) -> list[int]:
        squares = [self._inner.sqr(1 << bit) for bit in range(self.bits)]
        while len(squares) < self.degree:
            squares.append(self._times_y(self._times_y(squares[-self.bits])))
        return squares

    def _top(self, value: int) -> int:
        """The bit at which the highest coefficient starts."""
        return (value.bit_length() - 1) // self.bits * self.bits

    def _times_y(self, value: int) -> int:
        value <<= self.bits
        return value ^ (value >> self.degree) * self.modulus

    def _times_powers_of_z(self, value: int) -> list[int]:
        multiples = [value]
        while len(multiples) < self.bits:
            carries = value >> self.bits - 1 & self._ones
            value ^= carries << self.bits - 1
            value = value << 1 ^ carries * (self._inner.modulus & self._inner.mask)
            multiples.append(value)
        return multiples


def check_log_tables(build: Build, program: Path, reference: CompositeReference) -> Check:
    """Multiplying every coefficient by z reads every logarithm and every antilogarithm."""
    bits, length, size = reference.bits, reference.length, 1 << reference.bits
    operands = [
        sum((start + place) % size << bits * place for place in range(length))
        for start in range(0, size, length)
    ]
    (multiply,) = (function for function in build.functions if function.name == "mul")
    # Only the product of two ones reads the first antilogarithm.
    calls = [Call(multiply, (a, 0b10)) for a in operands] + [Call(multiply, (1, 1))]
    answers = make_calls(build, program, [function.name for function in build.functions], calls)
    faults = (
        f"{build.prefix}_mul({', '.join(map(short, call.operands))}) {answer.mishap or 'is wrong'}"
        for call, answer in zip(calls, answers, strict=False)
        if answer.mishap or answer.result != reference.scale(*call.operands)
    )
    detail = f"every logarithm and antilogarithm, through {counted(len(calls), 'product')}"
    return Check.of("log tables", detail, list(faults)[:1])
