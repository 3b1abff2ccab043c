"""The data of a plan's tables, and where each lies."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.field import Field
from itgen.algebra.linear import LinearMap, frobenius
from itgen.model.program import Program, held_maps
from itgen.model.table import Table

_WORDS_A_LINE = 4


@dataclass(frozen=True)
class PlacedTable:
    """`offset` counts words from the start of the one block that holds all tables."""

    field: Field
    power: int
    method: Table
    name: str
    offset: int

    @property
    def row_words(self) -> int:
        return self.method.row_words(self.field.degree)

    def initialiser(self) -> str:
        """The words as C, a row to a line unless rows are very short."""
        words = table_rows(frobenius(self.field, self.power), self.method).ravel().tolist()
        step = self.row_words * max(1, _WORDS_A_LINE // self.row_words)
        lines = (words[start : start + step] for start in range(0, len(words), step))
        return "\n".join(",".join(map(hex, line)) + "," for line in lines)


def place_tables(program: Program, field: Field) -> list[PlacedTable]:
    maps = held_maps(program)
    tables_of_power = Counter(power for power, _ in maps)
    # The most divisible sizes come first, so that every table is aligned with no padding.
    maps.sort(key=lambda held: -math.gcd(held[1].size_bytes(field.degree), 64))
    placed, offset = [], 0
    for power, method in maps:
        name = f"POW_{power}" + (f"_{method.name.upper()}" if tables_of_power[power] > 1 else "")
        placed.append(PlacedTable(field, power, method, name, offset))
        offset += method.size_bytes(field.degree) // 8
    return placed


def table_rows(linear_map: LinearMap, method: Table) -> NDArray[np.uint64]:
    """Row v of a window is the image of v moved to that window's position."""
    input_bits, row_words = len(linear_map.images), method.row_words(linear_map.output_bits)
    packed = b"".join(image.to_bytes(8 * row_words, "little") for image in linear_map.images)
    images = np.frombuffer(packed, dtype="<u8").reshape(input_bits, row_words)
    rows = np.zeros((method.rows(input_bits), row_words), dtype=np.uint64)
    for position, width, first in method.windows(input_bits):
        for bit, image in enumerate(images[position : position + width]):
            filled = 1 << bit
            rows[first + filled : first + 2 * filled] = rows[first : first + filled] ^ image
    return rows
