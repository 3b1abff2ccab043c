"""The change of basis from and to another polynomial."""

from collections.abc import Callable
from functools import partial

from itgen.algebra.field import Field
from itgen.algebra.isomorphism import export_map, import_map
from itgen.algebra.linear import LinearMap
from itgen.codegen.maps.held import HeldMap
from itgen.codegen.ops.shared import hold, timed_map
from itgen.codegen.parts import Context, Part
from itgen.model.ops import Convert

_DIRECTIONS: dict[str, tuple[Callable[[Field, Field], LinearMap], str]] = {
    "import": (import_map, "from"),
    "export": (export_map, "in"),
}


def part(op: Convert, context: Context) -> Part:
    field = context.plan.field
    maps: dict[str, HeldMap | None] = dict.fromkeys(_DIRECTIONS)
    for name, shape in zip(_DIRECTIONS, op.shapes(field), strict=False):
        make, place = _DIRECTIONS[name]
        meaning = f"a {place} the other basis"
        maps[name] = hold(shape, context, meaning, partial(make, field, op.other))
    return Part(
        "Change of basis",
        "ops/maps.c.j2",
        "ops/convert.h.j2",
        values={"op": op, "maps": maps},
        maps=[held for held in maps.values() if held],
        timed={name: timed_map(name) for name in maps},
        summary=f"import from and export to {op.other} ({op.method or 'the identity'})",
    )
