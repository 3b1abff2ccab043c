"""The root of r^2 + r = a."""

from itgen.codegen.ops.shared import parity_lines
from itgen.codegen.ops.solver import solver_part
from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Quadratic


def part(op: Quadratic, context: Context) -> Part:
    vector = context.arithmetic.basis.trace_vector()
    # An equation with no root reads only the zero rows, so each timed one is given trace 0.
    word, shift = divmod(vector.bit_length() - 1, 64)
    statements = [
        "for (int i = 0; i < {P}_WORDS; i++) x[i] ^= c[i];",
        *parity_lines("trace", "x", vector),
        f"x[{word}] ^= trace << {shift};",
        "(void){p}_solve_quadratic(x, x);",
    ]
    timed = {"solve_quadratic": Timed(" ".join(statements))}
    lines = parity_lines("trace", "a", vector)
    return solver_part("Quadratic equations", op, context, lines, timed)
