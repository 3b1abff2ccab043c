"""Polynomials over GF(2^R) by FLINT, and plans for them that need no measuring."""

import random

import flint

import itgen


class FlintComposite:
    def __init__(self, over):
        self.bits, self.length = over.bits, over.length
        modulus = flint.fmpz_mod_poly_ctx(2)(_digits(over.subfield))
        self.subfield = flint.fq_default_ctx(2, modulus=modulus, fq_type="FQ_NMOD")
        self.ring = flint.fq_default_poly_ctx(self.subfield)
        self.modulus = self.ring(_digits(over.extension))

    def mul(self, a, b):
        return self._packed(self._polynomial(a) * self._polynomial(b) % self.modulus)

    def inv(self, a):
        return self._packed(self._polynomial(a).inverse_mod(self.modulus)) if a else 0

    def conjugates(self, a):
        values = [a]
        while len(values) < self.bits * self.length:
            values.append(self.mul(values[-1], values[-1]))
        return values

    def _polynomial(self, value):
        starts = range(0, self.bits * self.length, self.bits)
        coefficients = ([value >> start + bit & 1 for bit in range(self.bits)] for start in starts)
        return self.ring([self.subfield(digits) for digits in coefficients])

    def _packed(self, polynomial):
        return sum(
            int(digit) << self.bits * place + bit
            for place, coefficient in enumerate(polynomial.coeffs())
            for bit, digit in enumerate(coefficient.to_list())
        )


def _digits(exponents):
    return [int(power in exponents) for power in range(exponents[0] + 1)]


def plan_over(degree, bits, **options):
    return itgen.find_plan(itgen.Options(degree, over=bits, c_mul=100, c_sq=20, **options))


def sparse_values(over, count):
    """Elements with many zero and equal coefficients, which random ones almost never have."""
    generator, top = random.Random(over.degree), 2**over.bits - 1
    values = [1 << over.bits * place for place in {0, over.length // 2, over.length - 1}]
    for index in range(count):
        choices = [0, 1] if index % 2 else [0, 0, 1, 2, top, generator.randint(1, top)]
        places = range(generator.randint(1, over.length))
        values.append(sum(generator.choice(choices) << over.bits * place for place in places))
    return values
