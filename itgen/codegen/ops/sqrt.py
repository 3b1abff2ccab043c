"""The square root: by splitting the bits, or by a linear map."""

from functools import partial

from itgen.algebra.field import spell
from itgen.algebra.roots import root_of_x
from itgen.codegen.kernels.pext_root import pext_product
from itgen.codegen.kernels.splitting import square_root
from itgen.codegen.ops.shared import hold, lower, timed_map
from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Sqrt


def part(op: Sqrt, context: Context) -> Part:
    field = context.plan.field
    square_root_part = partial(Part, "Square root", header="ops/sqrt.h.j2")
    if op.method:
        held = hold(
            op.shapes(field)[0], context, "sqrt(a)", context.arithmetic.basis.square_root_map
        )
        return square_root_part(
            "ops/maps.c.j2",
            values={"op": op, "maps": {"sqrt": held}},
            maps=[held],
            timed={"sqrt": timed_map("sqrt")},
            summary=f"sqrt by a map ({op.method})",
        )
    values = {"op": op, "zeta": spell(root_of_x(field))}
    timed = {"sqrt": Timed("{p}_sqrt(x, x);")}
    if op.pext:
        return square_root_part(
            "ops/sqrt_pext.c.j2",
            values=values | {"product": pext_product(field)},
            timed=timed,
            summary="sqrt by splitting with PEXT",
        )
    backend = context.arithmetic.backend
    circuit = square_root(
        field,
        context.plan.kernels.reduction,
        has_clmul="clmul" in backend.squares,
        has_avx512="avx512vbmi2" in backend.features,
    )
    return square_root_part(
        "ops/sqrt.c.j2",
        values=values | {"body": lower(circuit, context)},
        timed=timed,
        summary="sqrt by splitting",
    )
