"""An inversion as a straight-line program. Value 0 is the input; node i makes value i + 1."""

from typing import NamedTuple

import msgspec

from itgen.algebra.field import Field
from itgen.errors import InputError
from itgen.model.methods import Method

MAX_NODES = 8192


class _Node(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="op"):
    pass


class Multiply(_Node, frozen=True, tag="multiply"):
    left: int
    right: int


class Square(_Node, frozen=True, tag="square"):
    """`count` squarings, one after another."""

    source: int
    count: int


class Map(_Node, frozen=True, tag="map"):
    """The linear map a -> a^(2^power), applied by `method`."""

    source: int
    power: int
    method: Method


Node = Multiply | Square | Map
Program = tuple[Node, ...]


def operands(node: Node) -> tuple[int, ...]:
    return (node.left, node.right) if isinstance(node, Multiply) else (node.source,)


def squarings(node: Square | Map) -> int:
    """How many squarings the node stands for."""
    return node.count if isinstance(node, Square) else node.power


def held_maps(program: Program) -> list[tuple[int, Method]]:
    """The distinct (power, method) pairs that need data, in order of first use."""
    maps = ((node.power, node.method) for node in program if isinstance(node, Map))
    return list(dict.fromkeys(maps))


def memory_bytes(program: Program, field: Field) -> int:
    return sum(method.size_bytes(field.degree) for _, method in held_maps(program))


def is_constant_time(program: Program) -> bool:
    return all(method.constant_time for _, method in held_maps(program))


class Work(NamedTuple):
    multiplications: int
    squarings: int
    maps: int


def work(program: Program) -> Work:
    return Work(
        sum(isinstance(node, Multiply) for node in program),
        sum(node.count for node in program if isinstance(node, Square)),
        sum(isinstance(node, Map) for node in program),
    )


def exponents(program: Program) -> list[int]:
    """For each value, the power of the input that it holds."""
    powers = [1]
    for node in program:
        if isinstance(node, Multiply):
            powers.append(powers[node.left] + powers[node.right])
        else:
            powers.append(powers[node.source] << squarings(node))
    return powers


def check_inverts(program: Program, field: Field) -> None:
    """Refuse a program that is malformed, has unused nodes, or does not compute x^(2^m - 2)."""
    if len(program) > MAX_NODES:
        raise InputError(f"the program has more than {MAX_NODES} nodes")
    for index, node in enumerate(program):
        if not all(0 <= operand <= index for operand in operands(node)):
            raise InputError(f"node {index} of the program reads a value that is not made yet")
        if not isinstance(node, Multiply) and not 1 <= squarings(node) < field.degree:
            raise InputError(f"node {index} of the program must square 1 to m-1 times")
    if exponents(program)[-1] != (1 << field.degree) - 2:
        raise InputError(f"the program does not compute x^(2^{field.degree} - 2), the inverse")
    read = {operand for node in program for operand in operands(node)}
    if unused := set(range(len(program))) - read:
        raise InputError(f"nothing reads the result of node {min(unused) - 1} of the program")
