"""Towers of subfields, and the way from them to programs.

Let a lie in GF(q^r), with GF(q) below it. Its *cofactor* is c = a^(q + q^2 + ... + q^(r-1)), and
its norm a * c lies in GF(q), so 1/a = c / (a * c) needs only an inverse there.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from itgen.algebra.field import MAX_DEGREE, Field
from itgen.algebra.subfield import subfield_degrees
from itgen.errors import InputError
from itgen.model.methods import Method
from itgen.model.program import (
    Map,
    Multiply,
    Node,
    Program,
    Square,
    SubfieldInverse,
    exponents,
)


class Tower(NamedTuple):
    """`degrees` fall from the field's, each dividing the one before.

    The last subfield is inverted by the method `inverse`; or it is GF(2), which needs none.
    `methods[degree, power]` raises an element of GF(2^degree) to 2^power; the rest is squared.
    """

    degrees: tuple[int, ...]
    methods: Mapping[tuple[int, int], Method]
    inverse: Method | None


def check_composite(field: Field) -> None:
    if not subfield_degrees(field.degree):
        raise InputError(
            f"--algorithm subfield needs a composite degree, and {field.degree} is prime: "
            "use itoh-tsujii or divsteps"
        )


@cache
def _power_tree() -> dict[int, tuple[int, ...]]:
    """Knuth's short star chains, for every relative degree."""
    chains: dict[int, tuple[int, ...]] = {1: (1,)}
    queue = [1]
    for last in queue:
        for value in chains[last]:
            if (total := last + value) not in chains and total <= MAX_DEGREE // 2:
                chains[total] = (*chains[last], total)
                queue.append(total)
    return chains


def cofactor_powers(degree: int, below: int) -> list[int]:
    """The multi-squarings of a cofactor in turn. A multiplication follows each but the last."""
    chain = _power_tree()[degree // below - 1]
    return [below * (larger - smaller) for smaller, larger in pairwise(chain)] + [below]


def tower_program(tower: Tower) -> Program:
    nodes: list[Node] = []

    def append(node: Node) -> int:
        nodes.append(node)
        return len(nodes)

    def raised(source: int, degree: int, power: int) -> int:
        method = tower.methods.get((degree, power))
        subfield = degree if degree < tower.degrees[0] else None
        return append(Map(source, power, method, subfield) if method else Square(source, power))

    norm = product = 0
    for degree, below in pairwise(tower.degrees):
        # The value for j is norm^(1 + q + ... + q^(j-1)), under the key j * below.
        length, value_of = below, {below: norm}
        for power in cofactor_powers(degree, below)[:-1]:
            value = append(Multiply(raised(value_of[length], degree, power), value_of[power]))
            length += power
            value_of[length] = value
        cofactor = raised(value_of[length], degree, below)
        if below > 1:
            norm = append(Multiply(cofactor, norm))
        # After the norm, so that it runs while the next lookup waits.
        product = append(Multiply(cofactor, product)) if product else cofactor
    if tower.inverse:
        append(Multiply(append(SubfieldInverse(norm, tower.degrees[-1], tower.inverse)), product))
    return tuple(nodes)


def tower_degrees(program: Program) -> tuple[int, ...]:
    """The field's degree, and then that of each subfield whose norm the program divides by."""
    powers = set(exponents(program))
    degree = max(powers).bit_length()
    below = (*reversed(subfield_degrees(degree)), 1)
    reached = [k for k in below if _norm_exponent(degree, k) - 1 in powers]
    inverts = any(isinstance(node, SubfieldInverse) for node in program)
    return degree, *(k for k in reached if k > 1 or not inverts)


def program_tower(program: Program) -> Tower | None:
    """The tower that `tower_program` would turn into this program, if there is one."""
    degrees, methods, inverse = tower_degrees(program), {}, None
    for node in program:
        if isinstance(node, Map):
            methods[node.subfield or degrees[0], node.power] = node.method
        elif isinstance(node, SubfieldInverse):
            inverse = node.method
    tower = Tower(degrees, methods, inverse)
    return tower if is_tower(degrees) and tower_program(tower) == program else None


def is_tower(degrees: Sequence[int]) -> bool:
    """Whether each divides the one before, with a proper subfield among them."""
    falling = all(0 < below < above and above % below == 0 for above, below in pairwise(degrees))
    return falling and len(degrees) > 1 and degrees[0] <= MAX_DEGREE and degrees[1] > 1


def tower_names(degrees: Sequence[int]) -> dict[int, str]:
    """By exponent: nK for the norm in GF(2^K), cK for its cofactor, pK for all those so far."""
    names = {1: "x"}
    for above, below in pairwise(degrees):
        norm = _norm_exponent(degrees[0], below)
        names |= {norm: f"n{below}", norm - 1: f"p{below}"}
        names[norm - _norm_exponent(degrees[0], above)] = f"c{below}"
    return names


def describe_tower(degrees: Sequence[int]) -> str:
    return " > ".join(f"GF(2^{degree})" if degree > 1 else "GF(2)" for degree in degrees)


def _norm_exponent(degree: int, below: int) -> int:
    return sum(1 << shift for shift in range(0, degree, below))
