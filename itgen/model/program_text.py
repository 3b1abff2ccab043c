"""A program as one shell word with no slash, for a recipe.

A step of a chain is `a:b`, then `+POWER@METHOD` for each map that it applies. A level of a
tower is its degree and then its maps likewise; the last is `1`, or `DEGREE@METHOD` for an inverse.
"""

import re

from itgen.errors import InputError
from itgen.model.chain import Link, chain_program, program_chain
from itgen.model.methods import method_named
from itgen.model.program import Program
from itgen.model.tower import Tower, is_tower, program_tower, tower_program

_MAP = r"\+(\d{1,4})@([a-z0-9]+)"
_LINK = re.compile(rf"(\d{{1,4}}):(\d{{1,4}})((?:{_MAP})*)")
_TOWER = re.compile(rf"(?:\d{{1,4}}(?:{_MAP})*,)+(?:1|\d{{1,4}}@[a-z0-9]+)")


def spell_program(program: Program) -> str | None:
    """None if the program is neither a plain chain nor a tower."""
    chain = program_chain(program)
    if chain is None:
        tower = program_tower(program)
        return _spell_tower(tower) if tower else None
    return ",".join(
        f"{link.a}:{link.b}" + "".join(f"+{power}@{method.name}" for power, method in link.maps)
        for link in chain
    )


def parse_program(text: str) -> Program:
    if _TOWER.fullmatch(text):
        return tower_program(_parse_tower(text))
    return chain_program([_parse_link(step) for step in text.split(",") if text])


def _spell_tower(tower: Tower) -> str:
    levels = {degree: str(degree) for degree in tower.degrees}
    for (degree, power), method in tower.methods.items():
        levels[degree] += f"+{power}@{method.name}"
    return ",".join(levels.values()) + (f"@{tower.inverse.name}" if tower.inverse else "")


def _parse_tower(text: str) -> Tower:
    *levels, last = text.split(",")
    smallest, _, inverse = last.partition("@")
    degrees = (*(int(level.partition("+")[0]) for level in levels), int(smallest))
    if not is_tower(degrees):
        raise InputError(f"{text[:40]!r} is no tower of subfields")
    methods = {
        (degree, int(power)): method_named(name)
        for degree, level in zip(degrees, levels, strict=False)
        for power, name in re.findall(_MAP, level)
    }
    return Tower(degrees, methods, method_named(inverse) if inverse else None)


def _parse_link(text: str) -> Link:
    link = _LINK.fullmatch(text)
    if not link:
        raise InputError(f"{text[:40]!r} is no step")
    maps = tuple((int(power), method_named(name)) for power, name in re.findall(_MAP, link[3]))
    return Link(int(link[1]), int(link[2]), maps)
