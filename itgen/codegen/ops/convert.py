"""The change of basis from and to another polynomial."""

from functools import partial

from itgen.codegen.maps.held import HeldMap
from itgen.codegen.ops.shared import hold, timed_map
from itgen.codegen.parts import Context, Part
from itgen.model.ops import Convert


def part(op: Convert, context: Context) -> Part:
    field, basis = context.plan.field, context.arithmetic.basis
    directions = {"import": (basis.import_map, "from"), "export": (basis.export_map, "in")}
    maps: dict[str, HeldMap | None] = dict.fromkeys(directions)
    for name, shape in zip(directions, op.shapes(field), strict=False):
        make, place = directions[name]
        meaning = f"a {place} the other basis"
        maps[name] = hold(shape, context, meaning, partial(make, op.other))
    return Part(
        "Change of basis",
        "ops/maps.c.j2",
        "ops/convert.h.j2",
        values={"op": op, "maps": maps},
        maps=[held for held in maps.values() if held],
        timed={name: timed_map(name) for name in maps},
        summary=f"import from and export to {op.other} ({op.method or 'the identity'})",
    )
