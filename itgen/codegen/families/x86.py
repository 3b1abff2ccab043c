"""A limb is an SSE register."""

from collections.abc import Sequence

from itgen.algebra.field import Field
from itgen.codegen.families.registers import constant, lower_in_registers
from itgen.codegen.kernels.circuit import Limb, Op
from itgen.codegen.statements import Body, Expression, Expressions

# For each feature: the CPUID leaf, register and bit, and the state that XCR0 must show saved.
_CPUID_BITS = {
    "sse4.1": (1, "ecx", 19, 0),
    "pclmul": (1, "ecx", 1, 0),
    "avx2": (7, "ebx", 5, 0x06),
    "bmi2": (7, "ebx", 8, 0),
    "avx512f": (7, "ebx", 16, 0xE6),
    "avx512dq": (7, "ebx", 17, 0xE6),
    "avx512bw": (7, "ebx", 30, 0xE6),
    "avx512vl": (7, "ebx", 31, 0xE6),
    "avx512vbmi": (7, "ecx", 1, 0xE6),
    "avx512vbmi2": (7, "ecx", 6, 0xE6),
    "gfni": (7, "ecx", 8, 0),
    "vpclmulqdq": (7, "ecx", 10, 0x06),
}

_PICKS = {
    (0, 0): "_mm_unpacklo_epi64({0}, {1})",
    (1, 1): "_mm_unpackhi_epi64({0}, {1})",
    (1, 0): "_mm_alignr_epi8({1}, {0}, 8)",
    (0, 1): "_mm_blend_epi16({0}, {1}, 0xf0)",
}


def cpu_check(features: Sequence[str]) -> dict[str, object]:
    """What the template of the CPU check needs to test for these features."""
    leaves: dict[int, list[tuple[str, str, int]]] = {}
    saved_state = 0
    for feature in features:
        leaf, register, bit, state = _CPUID_BITS[feature]
        leaves.setdefault(leaf, []).append((feature.upper(), register, bit))
        saved_state |= state
    return {"leaves": leaves, "saved_state": saved_state}


def lower(outputs: list[Limb], field: Field, prefix: str) -> Body:
    return lower_in_registers(outputs, prefix, _lower_limb)


def _lower_limb(
    make: Expressions, limb: Limb, operands: list[Expression], prefix: str
) -> Expression:
    match limb.op, limb.detail:
        case Op.XOR, () if len(operands) == 3:
            return make("_mm_ternarylogic_epi64({}, {}, {}, 0x96)", *operands)
        case Op.XOR, ():
            return make(f"{prefix}_xor({{}}, {{}})", *operands)
        case Op.MASK, (kept,):
            return make("_mm_and_si128({}, {})", *operands, constant(make, kept, prefix))
        case Op.LEFT, (distance,):
            return make(f"_mm_slli_epi64({{}}, {distance})", *operands)
        case Op.RIGHT, (distance,):
            return make(f"_mm_srli_epi64({{}}, {distance})", *operands)
        case Op.FUNNEL, (distance,):
            return make(f"_mm_shldi_epi64({{}}, {{}}, {distance})", *operands)
        case Op.PICK, (1, _) if not limb.operands[1].support:
            return make("_mm_srli_si128({}, 8)", operands[0])
        case Op.PICK, (_, 0) if not limb.operands[0].support:
            return make("_mm_slli_si128({}, 8)", operands[1])
        case Op.PICK, (low, high):
            return make(_PICKS[low, high], *operands)
        case Op.CLMUL, (left, right):
            return make(f"_mm_clmulepi64_si128({{}}, {{}}, 0x{right}{left})", *operands)
        case Op.SPREAD, (lane,):
            halves = [make(f"{prefix}_spread({{}}, {shift})", *operands) for shift in (0, 4)]
            return make(f"_mm_unpack{('lo', 'hi')[lane]}_epi8({{}}, {{}})", *halves)
        case Op.UNZIP, ():
            return make(f"{prefix}_unzip({{}})", *operands)
    raise NotImplementedError(limb.op)
