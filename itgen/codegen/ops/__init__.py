"""The C of each further function."""

from collections.abc import Callable
from typing import Any

from itgen.codegen.ops import blinded
from itgen.codegen.parts import Context, Part

# By the op's name. Each takes the op as the plan records it.
OPS: dict[str, Callable[[Any, Context], Part]] = {
    "blinded": blinded.part,
}
