"""The data that a program's lookups hold, and the C that reads a subfield element's key."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from itgen.algebra.field import WORD_BITS, Field
from itgen.algebra.linear import LinearMap, frobenius
from itgen.algebra.subfield import Slice, Subfield, subfield
from itgen.codegen.maps.held import HeldMap
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.maps.rows import image_words
from itgen.model.program import Lookup, Program, SubfieldInverse, held_lookups
from itgen.model.table import Table

_WORD_MASK = (1 << WORD_BITS) - 1


class KeyedLookup(NamedTuple):
    """A map on the subfield of this `degree`, or its inverse if `power` is None."""

    name: str
    held: HeldMap
    degree: int
    power: int | None
    generator_words: list[str]


class KeyedCode(NamedTuple):
    """`keys` has the C of each word of a key, by the subfield's degree."""

    keys: dict[int, list[str]]
    lookups: list[KeyedLookup]


def program_maps(program: Program, field: Field) -> dict[Lookup, HeldMap]:
    """By `data_of` the nodes that read them."""
    uses = Counter(map(_name, held_lookups(program)))
    return {
        node: _held(
            node, _name(node) + f"_{node.method.name.upper()}" * (uses[_name(node)] > 1), field
        )
        for node in held_lookups(program)
    }


def function_name(node: Lookup, held: HeldMap) -> str:
    """PREFIX_NAME(r, a, data) computes the node."""
    if not node.subfield:
        return f"map_{held.function.name}"
    action = "invert" if isinstance(node, SubfieldInverse) else "map"
    return f"{action}_{node.method.name}_in_{node.subfield}"


def keyed_code(maps: Mapping[Lookup, HeldMap], field: Field) -> KeyedCode:
    code = KeyedCode({}, [])
    for node, held in maps.items():
        if node.subfield:
            part = subfield(field, node.subfield)
            code.keys[part.degree] = key_words(part)
            power = None if isinstance(node, SubfieldInverse) else node.power
            words = image_words(LinearMap((part.generator,), field.degree))[0].tolist()
            generator = [f"{word:#x}u" for word in words]
            name = function_name(node, held)
            code.lookups.append(KeyedLookup(name, held, part.degree, power, generator))
    return code


def key_words(part: Subfield) -> list[str]:
    """A C expression for each word of the key, from the element's words `w`."""
    words = []
    for low in range(0, part.degree, WORD_BITS):
        width = min(WORD_BITS, part.degree - low)
        terms = (_term(piece, low, width, part.field) for piece in part.slices)
        word = " ^ ".join(filter(None, terms))
        words.append(word if width == WORD_BITS else f"({word}) & {(1 << width) - 1:#x}u")
    return words


def _name(node: Lookup) -> str:
    action = "INVERSE" if isinstance(node, SubfieldInverse) else f"POW_{node.power}"
    return action + (f"_IN_{node.subfield}" if node.subfield else "")


def _held(node: Lookup, name: str, field: Field) -> HeldMap:
    function = MapFunction(field, node.method, node.input_bits(field), field.degree)
    if isinstance(node, SubfieldInverse):
        inverses = partial(_inverses, subfield(field, node.subfield))
        meaning = f"1/a in GF(2^{node.subfield})"
        return HeldMap(name, function, meaning, inverses, listed=isinstance(node.method, Table))
    meaning = f"a^(2^{node.power})"
    if node.subfield:
        narrow = partial(subfield(field, node.subfield).frobenius, node.power)
        return HeldMap(name, function, f"{meaning} in GF(2^{node.subfield})", narrow)
    return HeldMap(name, function, meaning, partial(frobenius, field, node.power), node.power)


def _inverses(part: Subfield) -> LinearMap:
    return LinearMap(part.inverses(), part.field.degree)


def _term(piece: Slice, low: int, width: int, field: Field) -> str:
    """What the slice adds to `width` bits of the key from `low` up, with any bits above them."""
    wanted = ((1 << piece.width) - 1) << piece.to >> low & (1 << width) - 1
    terms = []
    for index in range(field.words):
        shift = piece.start - piece.to + low - WORD_BITS * index
        reached = _WORD_MASK >> shift if shift >= 0 else _WORD_MASK << -shift
        if reached & wanted:
            moved = f" >> {shift}" if shift > 0 else f" << {-shift}"
            terms.append(f"(w[{index}]{moved})" if shift else f"w[{index}]")
    text = " ^ ".join(terms)
    if not terms or wanted == (1 << width) - 1:
        return text
    return f"({f'({text})' if len(terms) > 1 else text} & {wanted:#x}u)"
