"""The part of a square root that is done in general registers: PEXT, and shifts of the odd bits."""

from typing import NamedTuple

from itgen.algebra import poly
from itgen.algebra.field import Field
from itgen.algebra.roots import root_of_x

_EVEN_BITS = 0x5555555555555555
_ODD_BITS = _EVEN_BITS << 1


class Product(NamedTuple):
    """C for each word of O, and the terms of each word of sqrt(x) O, which call those odd0 and on.

    A last word that fills no vector register has its even bits among the terms too.
    """

    odd: list[str]
    terms: list[list[str]]


def pext_product(field: Field) -> Product:
    def extract(word: int, pattern: int) -> str:
        bits = pattern & (1 << field.degree - 64 * word) - 1
        return f"_pext_u64(a[{word}], UINT64_C({bits:#x}))"

    odd_bits = field.degree // 2
    widths = [min(64, odd_bits - start) for start in range(0, odd_bits, 64)]
    odd = []
    for index, width in enumerate(widths):
        high = f"{extract(2 * index + 1, _ODD_BITS)} << 32 | " if width > 32 else ""
        odd.append(high + extract(2 * index, _ODD_BITS))
    terms: list[list[str]] = [[] for _ in range(field.words)]
    if field.words % 2:
        terms[field.words // 2].append(extract(field.words - 1, _EVEN_BITS))
    # A word that needs only one PEXT is known first, and so is added first.
    for index, width in sorted(enumerate(widths), key=lambda each: each[1] > 32):
        for exponent in poly.exponents(root_of_x(field)):
            word, shift = divmod(64 * index + exponent, 64)
            terms[word].append(f"odd{index}" + f" << {shift}" * bool(shift))
            if shift + width > 64:
                terms[word + 1].append(f"odd{index} >> {64 - shift}")
    return Product(odd, [_in_pairs(each) or ["0"] for each in terms])


def _in_pairs(terms: list[str]) -> list[str]:
    """Halves the chain of additions. A balanced tree is no faster."""
    alone = len(terms) % 2
    pairs = zip(terms[alone::2], terms[alone + 1 :: 2], strict=True)
    return [*terms[:alone], *map(" ^ ".join, pairs)]
