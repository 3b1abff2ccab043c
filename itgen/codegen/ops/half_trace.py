"""The half-trace."""

from itgen.algebra.roots import half_trace_vector
from itgen.codegen.ops.shared import parity_lines, timed_map
from itgen.codegen.ops.solver import solver_part
from itgen.codegen.parts import Context, Part
from itgen.model.ops import HalfTrace


def part(op: HalfTrace, context: Context) -> Part:
    lines = parity_lines("bit", "a", half_trace_vector(context.plan.field))
    return solver_part("Half-trace", op, context, lines, {"half_trace": timed_map("half_trace")})
