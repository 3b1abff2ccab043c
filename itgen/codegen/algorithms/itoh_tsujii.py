"""A program as the lines of the inverse: one for each multiplication."""

from collections import Counter
from functools import partial

from itgen.algebra.field import Field
from itgen.algebra.linear import frobenius
from itgen.codegen.maps.held import HeldMap
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.parts import Context, Part
from itgen.model.methods import Method
from itgen.model.program import Map, Multiply, Program, exponents, held_maps, operands

_SCRATCH = "u"


def part(context: Context) -> Part:
    program = context.plan.program or ()
    maps = _multi_squarings(program, context.plan.field)
    names = _value_names(program)
    values = {
        "variables": list(dict.fromkeys(names)),
        "lines": _lines(program, names, maps, context.prefix),
        "result": names[-1],
    }
    return Part("Inversion", "algorithms/itoh_tsujii.c.j2", values=values, maps=[*maps.values()])


def _multi_squarings(program: Program, field: Field) -> dict[tuple[int, Method], HeldMap]:
    maps_of_power = Counter(power for power, _ in held_maps(program))
    return {
        (power, method): HeldMap(
            f"POW_{power}" + (f"_{method.name.upper()}" if maps_of_power[power] > 1 else ""),
            MapFunction.square(field, method),
            f"a^(2^{power})",
            partial(frobenius, field, power),
            power,
        )
        for power, method in held_maps(program)
    }


def _lines(
    program: Program, names: list[str], maps: dict[tuple[int, Method], HeldMap], prefix: str
) -> list[str]:
    lines: list[str] = []
    calls: list[str] = []
    for value, node in enumerate(program, start=1):
        arguments = ", ".join(f"&{names[each]}" for each in (value, *operands(node)))
        if isinstance(node, Multiply):
            calls.append(f"{prefix}_fe_mul({arguments});")
        elif isinstance(node, Map):
            held = maps[node.power, node.method]
            data = f"tables + {prefix.upper()}_{held.name}"
            calls.append(f"{prefix}_map_{held.function.name}({arguments}, {data});")
        else:
            calls.append(f"{prefix}_fe_sqr({arguments}, {node.count});")
        if isinstance(node, Multiply) or value == len(program):
            lines.append(" ".join(calls))
            calls = []
    return lines


def _value_names(program: Program) -> list[str]:
    """tK for x^(2^K - 1), one scratch name for what only the next node reads, else vN."""
    last_reader = {each: index for index, node in enumerate(program) for each in operands(node)}
    seen: Counter[int] = Counter()
    names = []
    for value, exponent in enumerate(exponents(program)):
        seen[exponent] += 1
        if exponent & (exponent + 1) == 0 and seen[exponent] == 1:
            names.append(f"t{exponent.bit_length()}")
        else:
            names.append(_SCRATCH if last_reader.get(value, value) == value else f"v{value}")
    return names
