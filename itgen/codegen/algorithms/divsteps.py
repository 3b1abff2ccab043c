"""Inversion by divsteps: the sizes and the small circuits. docs/divsteps.md has the method."""

from itgen.algebra.field import Field
from itgen.codegen.families import FAMILIES
from itgen.codegen.kernels.circuit import LIMB, WORD, Circuit
from itgen.codegen.parts import Context, Part
from itgen.codegen.statements import Body

# A family lowers a circuit to the words of one element. Here that is a single limb.
_TWO_WORDS = Field.from_exponents((128, 7, 2, 1, 0))


def part(context: Context) -> Part:
    field = context.plan.field
    steps = 2 * field.degree - 1
    words = field.degree // 64 + 1  # The polynomial has one bit more than an element.
    modulus = field.polynomial << 64 * words - 1 - field.degree
    values = {
        "steps": steps,
        "words": words,
        "modulus": [f"{modulus >> 64 * index & WORD:#x}u" for index in range(words)],
        "circuits": _pair_circuits(context),
    }
    return Part(
        "Inversion",
        "algorithms/divsteps.c.j2",
        values=values,
        summary=f"{steps} divsteps (Bernstein and Yang)",
    )


def _pair_circuits(context: Context) -> dict[str, tuple[str, Body]]:
    """Each function of two pairs of words, by name, with its meaning."""
    circuit = Circuit()
    a, b = (circuit.input(operand, 0, LIMB) for operand in (0, 1))
    lanes = [(circuit.word(a, lane), circuit.word(b, lane)) for lane in (0, 1)]
    outputs = {
        "add": ("(a0 + b0, a1 + b1)", circuit.xor([a, b])),
        "lows": ("(a0, b0)", circuit.pick(*lanes[0])),
        "highs": ("(a1, b1)", circuit.pick(*lanes[1])),
        "dot": (
            "the low and the high word of a0 * b0 + a1 * b1",
            circuit.xor([circuit.clmul(*words) for words in lanes]),
        ),
    }
    lower = FAMILIES[context.arithmetic.backend.family].lower
    return {
        name: (meaning, lower([limb], _TWO_WORDS, context.prefix))
        for name, (meaning, limb) in outputs.items()
    }
