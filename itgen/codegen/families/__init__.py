"""What each family of back ends adds to its templates."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from itgen.algebra.field import Field
from itgen.codegen.families import aarch64, portable, x86
from itgen.codegen.kernels.circuit import Limb
from itgen.codegen.statements import Body


class Family(NamedTuple):
    """`lower` makes C of a circuit's outputs, given the field and the prefix.

    `condition` tells the preprocessor where the family's C compiles, unless that is everywhere.
    `cpu_check` describes a back end's features to the family's cpu_check template.
    """

    lower: Callable[[list[Limb], Field, str], Body]
    condition: str | None = None
    cpu_check: Callable[[Sequence[str]], object] = lambda features: None


FAMILIES = {
    "portable": Family(portable.lower),
    "x86": Family(x86.lower, "defined(__x86_64__) && defined(__GNUC__)", x86.cpu_check),
    "aarch64": Family(aarch64.lower, "defined(__AARCH64EL__) && defined(__GNUC__)"),
}
