"""What an algorithm or an op contributes to the emitted files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from itgen.codegen.arithmetic import Arithmetic
from itgen.codegen.maps.held import HeldMap
from itgen.model.plan import Plan


class Context(NamedTuple):
    plan: Plan
    arithmetic: Arithmetic
    prefix: str


class Timed(NamedTuple):
    """C that makes the element `x` from `x` and a varying element `c`, in `calls` operations.

    `{p}` and `{P}` stand for the prefix.
    """

    statement: str
    calls: int = 1


@dataclass(frozen=True)
class Part:
    """`source` and `header` are templates. They see `plan`, the kernels as `k`, and `values`.

    The source may call PREFIX_fe_*, every function of the header, and each of its maps.
    `summary` is a line for the comment at the top of the files.
    """

    title: str
    source: str
    header: str | None = None
    values: Mapping[str, object] = field(default_factory=dict)
    maps: Sequence[HeldMap] = ()
    timed: Mapping[str, Timed] = field(default_factory=dict)
    summary: str = ""
