"""Addition chains, and the way between them and programs."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from itgen.model.methods import Method
from itgen.model.program import Map, Multiply, Node, Program, Square, exponents


class Link(NamedTuple):
    """One step, t_a = t_(a-b)^(2^b) * t_b, where t_k = x^(2^k - 1).

    The b squarings are done by the (power, method) maps in turn, and the rest one by one.
    """

    a: int
    b: int
    maps: tuple[tuple[int, Method], ...] = ()


class Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A step as a plan summarises it. `powers` appears unless one table does all b squarings."""

    a: int
    b: int
    method: str
    block: int | None = None
    powers: tuple[int, ...] | None = None


def chain_program(chain: Sequence[Link]) -> Program:
    """The program of a valid chain for m - 1, with its final squaring."""
    nodes: list[Node] = []
    value_of = {1: 0}

    def append(node: Node) -> int:
        nodes.append(node)
        return len(nodes)

    for link in chain:
        value = value_of[link.a - link.b]
        for power, method in link.maps:
            value = append(Map(value, power, method))
        if rest := link.b - sum(power for power, _ in link.maps):
            value = append(Square(value, rest))
        value_of[link.a] = append(Multiply(value, value_of[link.b]))
    append(Square(len(nodes), 1))
    return tuple(nodes)


def program_chain(program: Program) -> list[Link] | None:
    """The chain that `chain_program` would turn into this program, if there is one."""
    lengths = [exponent.bit_count() for exponent in exponents(program)]
    chain: list[Link] = []
    maps: list[tuple[int, Method]] = []
    made = {1}
    for value, node in enumerate(program, start=1):
        if isinstance(node, Map):
            maps.append((node.power, node.method))
        elif isinstance(node, Multiply):
            a, b = lengths[value], lengths[node.right]
            if not {a - b, b} <= made:
                return None
            chain.append(Link(a, b, tuple(maps)))
            made.add(a)
            maps = []
    return chain if chain_program(chain) == program else None


def summarise(program: Program) -> tuple[Step, ...] | None:
    chain = program_chain(program)
    return None if chain is None else tuple(map(_summarise_link, chain))


def _summarise_link(link: Link) -> Step:
    if not link.maps:
        return Step(link.a, link.b, "square")
    powers = tuple(power for power, _ in link.maps)
    method = link.maps[0][1]
    return Step(link.a, link.b, method.kind, method.block, None if powers == (link.b,) else powers)
