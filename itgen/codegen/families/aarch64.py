"""A limb is a NEON register."""

from itgen.algebra.field import Field
from itgen.codegen.families.registers import constant, lower_in_registers
from itgen.codegen.kernels.circuit import WORD, Limb, Op
from itgen.codegen.statements import Body, Expression, Expressions

_PICKS = {
    (0, 0): "vzip1q_u64({}, {})",
    (1, 1): "vzip2q_u64({}, {})",
    (1, 0): "vextq_u64({}, {}, 1)",
    (0, 1): "vcopyq_laneq_u64({}, 1, {}, 1)",
}
_HALVES = ("low", "high")


def lower(outputs: list[Limb], field: Field, prefix: str) -> Body:
    return lower_in_registers(outputs, prefix, _lower_limb)


def _lower_limb(
    make: Expressions, limb: Limb, operands: list[Expression], prefix: str
) -> Expression:
    match limb.op, limb.detail:
        case Op.XOR, ():
            return make("veorq_u64({}, {})", *operands)
        case Op.MASK, (kept,):
            return make("vandq_u64({}, {})", *operands, constant(make, kept, prefix))
        case Op.LEFT, (distance,):
            return make(f"vshlq_n_u64({{}}, {distance})", *operands)
        case Op.RIGHT, (distance,):
            return make(f"vshrq_n_u64({{}}, {distance})", *operands)
        case Op.PICK, (low, high):
            return make(_PICKS[low, high], *operands)
        case Op.CLMUL, (left, right):
            # PMULL takes the same lane of both factors, so the second may have to change lanes.
            first, second = operands
            if limb.operands[1].op is Op.CONSTANT:
                word = limb.operands[1].detail[0] >> 64 * right & WORD
                second = constant(make, word << 64 | word, prefix)
            elif left != right:
                second = make(_PICKS[1, 0], second, second)
            return make(f"{prefix}_pmull_{_HALVES[left]}({{}}, {{}})", first, second)
        case Op.SPREAD, (lane,):
            return make(f"{prefix}_spread_{_HALVES[lane]}({{}})", *operands)
        case Op.UNZIP, ():
            return make(f"{prefix}_unzip({{}})", *operands)
    raise NotImplementedError(limb.op)
