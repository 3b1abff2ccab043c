"""A limb is two uint64_t, and a word that is always zero is left out.

ISO C multiplies only to a low word. A product's high word is the low word of the product of the
reversed factors, reversed again. Reversal is linear, so sums are reversed in place of their terms:
a product of n words takes 4n - 1 reversals, and not three for each of Karatsuba's products.
"""

from dataclasses import dataclass
from functools import reduce

from itgen.algebra import poly
from itgen.algebra.field import Field
from itgen.codegen.kernels.circuit import LANES, WORD, Limb, Op, needed_limbs
from itgen.codegen.statements import Body, Expression, Expressions

# A constant with more terms is cheaper to multiply by than to shift by.
_MOST_SHIFTED_TERMS = 16


@dataclass
class _Word:
    """The value `plain ^ reverse(mirrored) >> 1`."""

    plain: Expression
    mirrored: Expression


def lower(outputs: list[Limb], field: Field, prefix: str) -> Body:
    lowering = _Lowering(prefix)
    for limb in needed_limbs(outputs):
        lowering.add(limb)
    words = [word for limb in outputs for word in lowering.words[limb]][: field.words]
    return lowering.make.body([lowering.value(word) for word in words])


class _Lowering:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.make = Expressions()
        self.words: dict[Limb, list[_Word]] = {}
        self._constants: dict[Expression, int] = {}
        # Inputs and their sums, whose reversals are made from those of the inputs.
        self._input_sums: set[Expression] = set()
        self._zero = self._constant(0)

    def add(self, limb: Limb) -> None:
        self.words[limb] = [
            self._word(limb, lane) if limb.support & LANES[lane] else _Word(self._zero, self._zero)
            for lane in (0, 1)
        ]

    def value(self, word: _Word) -> Expression:
        """Settles the word, so that later sums of it need no reversal."""
        if word.mirrored is not self._zero:
            high = self.make(f"{self.prefix}_reverse({{}}) >> 1", word.mirrored, infix=True)
            word.plain, word.mirrored = self._xor(word.plain, high), self._zero
        return word.plain

    def _word(self, limb: Limb, lane: int) -> _Word:
        operands = [self.words[each] for each in limb.operands]
        match limb.op, limb.detail:
            case Op.XOR, ():
                a, b = (operand[lane] for operand in operands)
                return _Word(self._xor(a.plain, b.plain), self._xor(a.mirrored, b.mirrored))
            case Op.PICK, lanes:
                return operands[lane][lanes[lane]]
            case Op.MASK, (kept,) if not LANES[lane] & ~kept:
                return operands[0][lane]
            case Op.CLMUL, (left, right):
                factors = self.value(operands[0][left]), self.value(operands[1][right])
                return self._product(*factors, lane)
        return _Word(self._plain(limb, lane, operands), self._zero)

    def _plain(self, limb: Limb, lane: int, operands: list[list[_Word]]) -> Expression:
        make, prefix = self.make, self.prefix
        match limb.op, limb.detail:
            case Op.INPUT, (operand, index):
                name, position = "ab"[operand], 2 * index + lane
                loaded = make(f"{name}->v[{position}]", name=f"{name}{position}")
                self._input_sums.add(loaded)
                return loaded
            case Op.CONSTANT, (value,):
                return self._constant(value >> 64 * lane & WORD)
            case Op.MASK, (kept,):
                bits = kept >> 64 * lane & WORD
                return make(f"{{}} & {bits:#x}u", self.value(operands[0][lane]), infix=True)
            case Op.LEFT, (distance,):
                return self._shift(self.value(operands[0][lane]), distance)
            case Op.RIGHT, (distance,):
                return self._shift(self.value(operands[0][lane]), -distance)
            case Op.SPREAD, (squared,):
                argument = ("{} & 0xffffffffu", "{} >> 32")[lane]
                return make(f"{prefix}_spread({argument})", self.value(operands[0][squared]))
            case Op.UNZIP, ():
                halves = [make(f"{prefix}_unzip({{}})", self.value(word)) for word in operands[0]]
                joined = ("({} & 0xffffffffu) | {} << 32", "{} >> 32 | {} >> 32 << 32")[lane]
                return make(joined, *halves, infix=True)
        raise NotImplementedError(limb.op)

    def _product(self, a: Expression, b: Expression, lane: int) -> _Word:
        if b in self._constants and self._constants[b].bit_count() <= _MOST_SHIFTED_TERMS:
            distances = (term - 64 * lane for term in poly.exponents(self._constants[b]))
            terms = (self._shift(a, distance) for distance in distances if distance > -64)
            return _Word(reduce(self._xor, terms, self._zero), self._zero)
        call = f"{self.prefix}_clmul_low({{}}, {{}})"
        if lane == 0:
            return _Word(self.make(call, a, b), self._zero)
        return _Word(self._zero, self.make(call, self._reverse(a), self._reverse(b)))

    def _reverse(self, word: Expression) -> Expression:
        if word in self._constants:
            return self._constant(int(f"{self._constants[word]:064b}"[::-1], 2))
        if word in self._input_sums and word.operands:
            return self._xor(*map(self._reverse, word.operands))
        return self.make(f"{self.prefix}_reverse({{}})", word)

    def _xor(self, a: Expression, b: Expression) -> Expression:
        if self._zero in (a, b):
            return b if a is self._zero else a
        total = self.make("{} ^ {}", a, b, infix=True)
        if {a, b} <= self._input_sums:
            self._input_sums.add(total)
        return total

    def _shift(self, word: Expression, distance: int) -> Expression:
        if not distance:
            return word
        text = f"{{}} << {distance}" if distance > 0 else f"{{}} >> {-distance}"
        return self.make(text, word, infix=True)

    def _constant(self, value: int) -> Expression:
        constant = self.make(f"UINT64_C({value:#x})")
        self._constants[constant] = value
        return constant
