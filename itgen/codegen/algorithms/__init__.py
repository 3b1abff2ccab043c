"""The C of each inversion algorithm. Its part defines PREFIX_inv."""

from collections.abc import Callable

from itgen.codegen.algorithms import itoh_tsujii
from itgen.codegen.parts import Context, Part

ALGORITHMS: dict[str, Callable[[Context], Part]] = {
    "itoh-tsujii": itoh_tsujii.part,
}
