"""A program as the lines of the inverse: one for each multiplication."""

from collections.abc import Mapping

from itgen.codegen.maps.held import HeldMap
from itgen.codegen.maps.keyed import function_name, keyed_code, program_maps
from itgen.codegen.parts import Context, Part
from itgen.model.program import Lookup, Multiply, Program, Square, data_of, exponents, operands

_SCRATCH = "u"


def part(context: Context) -> Part:
    program = context.plan.program or ()
    names = {
        power: f"t{power.bit_length()}" for power in exponents(program) if not power & power + 1
    }
    return program_part(context, "algorithms/itoh_tsujii.c.j2", names)


def program_part(context: Context, template: str, name_of_exponent: Mapping[int, str]) -> Part:
    """The template includes algorithms/program.c.j2."""
    program, field = context.plan.program or (), context.plan.field
    maps = program_maps(program, field)
    names = _value_names(program, name_of_exponent)
    values = {
        "variables": list(dict.fromkeys(names)),
        "lines": _lines(program, names, maps, context.prefix),
        "result": names[-1],
        "keyed": keyed_code(maps, field),
    }
    return Part("Inversion", template, values=values, maps=[*maps.values()])


def _lines(
    program: Program, names: list[str], maps: dict[Lookup, HeldMap], prefix: str
) -> list[str]:
    lines: list[str] = []
    calls: list[str] = []
    for value, node in enumerate(program, start=1):
        arguments = ", ".join(f"&{names[each]}" for each in (value, *operands(node)))
        if isinstance(node, Multiply):
            calls.append(f"{prefix}_fe_mul({arguments});")
        elif isinstance(node, Square):
            calls.append(f"{prefix}_fe_sqr({arguments}, {node.count});")
        else:
            held = maps[data_of(node)]
            data = f"tables + {prefix.upper()}_{held.name}"
            calls.append(f"{prefix}_{function_name(node, held)}({arguments}, {data});")
        if isinstance(node, Multiply) or value == len(program):
            lines.append(" ".join(calls))
            calls = []
    return lines


def _value_names(program: Program, name_of_exponent: Mapping[int, str]) -> list[str]:
    """The given name, once; one scratch name for what only the next node reads; else vN."""
    last_reader = {each: index for index, node in enumerate(program) for each in operands(node)}
    unused = dict(name_of_exponent)
    return [
        unused.pop(exponent, _SCRATCH if last_reader.get(value, value) == value else f"v{value}")
        for value, exponent in enumerate(exponents(program))
    ]
