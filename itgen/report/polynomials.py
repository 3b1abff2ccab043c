"""Polynomials as records and as text."""

from collections.abc import Mapping, Sequence

import msgspec

from itgen.algebra import poly
from itgen.algebra.field import spell
from itgen.algebra.friendly import FriendlyType, types_of
from itgen.algebra.roots import root_modulo
from itgen.report.layout import columns, labelled
from itgen.wording import counted

Exponents = tuple[int, ...]

_NOUNS = {"xors": "XOR"}


class FoundPolynomial(msgspec.Struct, frozen=True):
    """An irreducible polynomial. `zeta` is the square root of x."""

    exponents: Exponents
    zeta: Exponents
    type: FriendlyType | None


class PolynomialFacts(msgspec.Struct, frozen=True, kw_only=True):
    """A reducible polynomial has only a `factor`. `trace_vector` has each i with Tr(x^i) = 1."""

    exponents: Exponents
    irreducible: bool
    factor: Exponents | None = None
    names: tuple[str, ...] = ()
    type: FriendlyType | None = None
    types: tuple[FriendlyType, ...] = ()
    zeta: Exponents | None = None
    zeta_weight: int | None = None
    trace_vector: Exponents | None = None
    reduction: Mapping[str, int] | None = None
    sqrt: Mapping[str, int] | None = None


def found_polynomial(polynomial: int, kind: FriendlyType | None = None) -> FoundPolynomial:
    kind = kind or next(iter(types_of(polynomial)), None)
    zeta = root_modulo(poly.Modulus(polynomial))
    return FoundPolynomial(poly.exponents(polynomial), poly.exponents(zeta), kind)


def list_polynomials(found: Sequence[FoundPolynomial]) -> str:
    rows = (
        (spell_terms(each.exponents), each.type or "-", str(len(each.zeta)), spell_terms(each.zeta))
        for each in found
    )
    return columns(("Polynomial", "Type", ">Root's weight", "Root of x"), rows)


def show_polynomial(facts: PolynomialFacts) -> str:
    lines = {
        "Polynomial": spell_terms(facts.exponents),
        "Degree": f"{facts.exponents[0]}, with {counted(len(facts.exponents), 'term')}",
    }
    if facts.factor:
        factor = spell_terms(facts.factor)
        return labelled(lines | {"Irreducible": f"no, it has the factor {factor}"})
    friendly = f"{' and '.join(facts.types)}, square-root friendly"
    lines |= {
        "Irreducible": "yes",
        "Names": ", ".join(facts.names) or "none",
        "Type": friendly if facts.types else "none of the square-root friendly ones",
        "Root of x": f"{spell_terms(facts.zeta or ())} (weight {facts.zeta_weight})",
        "Trace vector": _trace(facts.trace_vector or ()),
        "Reduction": _work(facts.reduction or {}),
        "Square root": _work(facts.sqrt or {}),
    }
    note = "The counts are of operations on 128 bits; the reduction is that of a product."
    return f"{labelled(lines)}\n\n{note}"


def spell_terms(exponents: Exponents) -> str:
    return spell(poly.from_exponents(exponents))


def _trace(bits: Exponents) -> str:
    vector = spell_terms(bits)
    if vector.startswith("0x"):
        return f"{vector} (weight {len(bits)})"
    return f"{vector}, so Tr(a) = " + " + ".join(f"a_{bit}" for bit in bits)


def _work(counts: Mapping[str, int]) -> str:
    return ", ".join(
        counted(count, _NOUNS.get(name, name[:-1].replace("_", " ")))
        for name, count in counts.items()
        if count
    )
