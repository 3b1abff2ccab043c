"""What the families share whose limb is one vector register."""

from collections.abc import Callable

from itgen.codegen.kernels.circuit import WORD, Limb, Op, needed_limbs
from itgen.codegen.statements import Body, Expression, Expressions

Speller = Callable[[Expressions, Limb, list[Expression], str], Expression]


def lower_in_registers(outputs: list[Limb], prefix: str, spell: Speller) -> Body:
    """`spell` gives the C of a limb that has operands, from theirs."""
    make = Expressions()
    lowered: dict[Limb, Expression] = {}
    for limb in needed_limbs(outputs):
        match limb.op, limb.detail:
            case Op.INPUT, (operand, index):
                name = "ab"[operand]
                lowered[limb] = make(f"{name}->v[{index}]", name=f"{name}{index}")
            case Op.CONSTANT, (value,):
                lowered[limb] = constant(make, value, prefix)
            case _:
                lowered[limb] = spell(make, limb, [lowered[each] for each in limb.operands], prefix)
    return make.body([lowered[limb] for limb in outputs])


def constant(make: Expressions, value: int, prefix: str) -> Expression:
    return make(f"{prefix}_limb({value >> 64:#x}, {value & WORD:#x})")
