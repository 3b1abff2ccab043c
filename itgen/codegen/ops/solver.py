"""The map that the half-trace and the quadratic's root share: they differ only in bit 0."""

from functools import partial

from itgen.algebra.roots import halved_map
from itgen.codegen.kernels.splitting import halving
from itgen.codegen.ops.shared import hold, lower
from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Solver


def solver_part(
    title: str,
    op: Solver,
    context: Context,
    lines: list[str],
    timed: dict[str, Timed],
) -> Part:
    field = context.plan.field
    (shape,) = op.shapes(field)
    meaning = "a root of r^2 + r = a" + ", by a's odd bits" * bool(op.halvings)
    whole, halved = context.arithmetic.basis.quadratic_map, partial(halved_map, field, op.halvings)
    held = hold(shape, context, meaning, halved if op.halvings else whole)
    first_user = next(other for other in context.plan.ops if shape in other.shapes(field))
    circuits = halving(field, op.halvings) if op.halvings else ()
    values = {
        "op": op,
        "held": held,
        "root": f"{context.prefix}_{shape.name.lower()}",
        "defines_root": first_user == op,
        "bodies": [lower(circuit, context) for circuit in circuits],
        "lines": lines,
    }
    summary = f"{op.name} by a {'halved ' * bool(op.halvings)}map ({op.method})"
    template = op.name.replace("-", "_")
    source, header = f"ops/{template}.c.j2", f"ops/{template}.h.j2"
    return Part(title, source, header, values, [held], timed, summary)
