"""A matrix in blocks for GF2P8AFFINEQB."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from itgen.algebra.linear import LinearMap
from itgen.codegen.maps.rows import image_words
from itgen.model.backends import Backend
from itgen.model.matrices import Gfni


class GfniCode(NamedTuple):
    words: int
    input_bytes: int


def lay_out(linear_map: LinearMap, method: Gfni) -> NDArray[np.uint64]:
    """A row for each input byte, with a block for each output byte.

    Byte 7 - j of a block has the input bits that add up to bit j of the output byte.
    """
    input_bytes = -(-len(linear_map.images) // 8)
    images = image_words(linear_map, rows=8 * input_bytes).astype("<u8").view(np.uint8)
    bits = np.unpackbits(images, axis=1, bitorder="little").reshape(input_bytes, 8, -1, 8)
    blocks = np.packbits(bits.transpose(0, 2, 3, 1)[:, :, ::-1], axis=3, bitorder="little")
    return np.ascontiguousarray(blocks).reshape(input_bytes, -1).view("<u8").astype(np.uint64)


def code(method: Gfni, input_bits: int, output_bits: int, backend: Backend) -> GfniCode:
    return GfniCode(-(-output_bits // 64), -(-input_bits // 8))
