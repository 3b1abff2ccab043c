"""What all methods share: images as rows of words, and the loads that cover a row."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.linear import LinearMap


class Run(NamedTuple):
    """The words of a row that one load reads."""

    start: int
    words: int


def image_words(linear_map: LinearMap, rows: int = 0, words: int = 0) -> NDArray[np.uint64]:
    """A row for each input bit, padded with zeros to at least so many rows and words."""
    words = max(words, -(-linear_map.output_bits // 64))
    packed = b"".join(image.to_bytes(8 * words, "little") for image in linear_map.images)
    padded = packed.ljust(rows * 8 * words, b"\0")
    return np.frombuffer(padded, dtype="<u8").astype(np.uint64).reshape(-1, words)


def covering_runs(words: int, row_words: int, vector_words: int) -> list[Run]:
    """The fewest loads that cover `words`. They may read a row's padding, but never past it."""
    runs, start = [], 0
    while start < words:
        width = min(vector_words, 1 << (words - start - 1).bit_length())
        if start + width > row_words:
            width //= 2
        runs.append(Run(start, width))
        start += width
    return runs
