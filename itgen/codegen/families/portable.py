"""A limb is two uint64_t, and a word that is always zero is left out."""

from itgen.algebra.field import Field
from itgen.codegen.kernels.circuit import LANES, WORD, Limb, Op, needed_limbs
from itgen.codegen.statements import Body, Expression, Expressions

Pair = tuple[Expression, ...]

_ZERO = "UINT64_C(0)"


def lower(outputs: list[Limb], field: Field, prefix: str) -> Body:
    make = Expressions()
    zero = make(_ZERO)
    lowered: dict[Limb, Pair] = {}
    for limb in needed_limbs(outputs):
        operands = [lowered[each] for each in limb.operands]
        lowered[limb] = tuple(
            _lower_word(make, limb, lane, operands, prefix) if limb.support & LANES[lane] else zero
            for lane in (0, 1)
        )
    return make.body([word for limb in outputs for word in lowered[limb]][: field.words])


def _lower_word(
    make: Expressions, limb: Limb, lane: int, operands: list[Pair], prefix: str
) -> Expression:
    words = [operand[lane] for operand in operands]
    match limb.op, limb.detail:
        case Op.INPUT, (operand, index):
            name, word = "ab"[operand], 2 * index + lane
            return make(f"{name}->v[{word}]", name=f"{name}{word}")
        case Op.CONSTANT, (value,):
            return make(f"UINT64_C({value >> 64 * lane & WORD:#x})")
        case Op.XOR, ():
            terms = [word for word in words if word is not make(_ZERO)]
            return make("{} ^ {}", *terms, infix=True) if len(terms) == 2 else (terms or words)[0]
        case Op.MASK, (kept,):
            bits = kept >> 64 * lane & WORD
            return words[0] if bits == WORD else make(f"{{}} & {bits:#x}u", *words, infix=True)
        case Op.LEFT, (distance,):
            return make(f"{{}} << {distance}", *words, infix=True)
        case Op.RIGHT, (distance,):
            return make(f"{{}} >> {distance}", *words, infix=True)
        case Op.PICK, lanes:
            return operands[lane][lanes[lane]]
        case Op.CLMUL, (left, right):
            function = f"{prefix}_clmul_{('low', 'high')[lane]}"
            return make(function + "({}, {})", operands[0][left], operands[1][right])
        case Op.SPREAD, (squared,):
            argument = ("{} & 0xffffffffu", "{} >> 32")[lane]
            return make(f"{prefix}_spread({argument})", operands[0][squared])
    raise NotImplementedError(limb.op)
