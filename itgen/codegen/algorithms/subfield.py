"""Inversion through a tower of subfields."""

from dataclasses import replace

from itgen.codegen.algorithms.itoh_tsujii import program_part
from itgen.codegen.parts import Context, Part
from itgen.model.tower import describe_tower, tower_degrees, tower_names


def part(context: Context) -> Part:
    degrees = tower_degrees(context.plan.program or ())
    inversion = program_part(context, "algorithms/subfield.c.j2", tower_names(degrees))
    return replace(inversion, summary=f"norms down {describe_tower(degrees)}")
