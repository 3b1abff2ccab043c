"""A program as the lines of the inverse: one for each multiplication."""

from collections import Counter
from typing import NamedTuple

from itgen.codegen.tables import PlacedTable
from itgen.model.program import Map, Multiply, Program, exponents, operands

_SCRATCH = "u"


class Inverse(NamedTuple):
    variables: list[str]
    lines: list[str]
    result: str


def inverse(program: Program, tables: list[PlacedTable], prefix: str) -> Inverse:
    names = _value_names(program)
    table_names = {(table.power, table.method): table.name for table in tables}
    lines: list[str] = []
    calls: list[str] = []
    for value, node in enumerate(program, start=1):
        arguments = ", ".join(f"&{names[each]}" for each in (value, *operands(node)))
        if isinstance(node, Multiply):
            calls.append(f"{prefix}_fe_mul({arguments});")
        elif isinstance(node, Map):
            table = f"{prefix.upper()}_{table_names[node.power, node.method]}"
            calls.append(f"{prefix}_map_{node.method.name}({arguments}, tables + {table});")
        else:
            calls.append(f"{prefix}_fe_sqr({arguments}, {node.count});")
        if isinstance(node, Multiply) or value == len(program):
            lines.append(" ".join(calls))
            calls = []
    return Inverse(list(dict.fromkeys(names)), lines, names[-1])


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
