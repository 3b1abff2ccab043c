"""Inversion of a value that a random mask hides."""

from itgen.codegen.parts import Context, Part, Timed
from itgen.model.ops import Blinded


def part(op: Blinded, context: Context) -> Part:
    return Part(
        "Blinded inversion",
        "ops/blinded.c.j2",
        "ops/blinded.h.j2",
        timed={"inv_blinded": Timed("{p}_add(x, x, c); {p}_inv_blinded(x, x, c);")},
    )
