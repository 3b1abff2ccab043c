"""A program as one shell word with no slash, for a recipe.

A step of a chain is `a:b`, then `+POWER@METHOD` for each map that it applies.
"""

import re

from itgen.errors import InputError
from itgen.model.chain import Link, chain_program, program_chain
from itgen.model.methods import method_named
from itgen.model.program import Program

_MAP = r"\+(\d{1,4})@([a-z0-9]+)"
_LINK = re.compile(rf"(\d{{1,4}}):(\d{{1,4}})((?:{_MAP})*)")


def spell_program(program: Program) -> str | None:
    """None if the program is no plain chain."""
    chain = program_chain(program)
    if chain is None:
        return None
    return ",".join(
        f"{link.a}:{link.b}" + "".join(f"+{power}@{method.name}" for power, method in link.maps)
        for link in chain
    )


def parse_program(text: str) -> Program:
    return chain_program([_parse_link(step) for step in text.split(",") if text])


def _parse_link(text: str) -> Link:
    link = _LINK.fullmatch(text)
    if not link:
        raise InputError(f"{text[:40]!r} is no step")
    maps = tuple((int(power), method_named(name)) for power, name in re.findall(_MAP, link[3]))
    return Link(int(link[1]), int(link[2]), maps)
