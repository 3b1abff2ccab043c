"""What a file needs in order to hold several back ends, and pick among them at run time."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from itgen.codegen.assembly import Assembly
from itgen.codegen.maps.held import HeldMap
from itgen.errors import InputError
from itgen.model.backends import BACKENDS
from itgen.model.ops import Convert, Sqrt
from itgen.model.plan import Plan


def check_backends(names: Sequence[str], *, inline: bool) -> None:
    """Refuse a list of back ends that cannot share a file."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the {name} back end is given more than once: give each one once")
    if inline and len(names) > 1:
        raise InputError(
            "--inline contradicts run-time dispatch: inlined code is fixed when its caller is "
            "compiled.\nDrop --inline, or emit each back end by itself with its own --prefix."
        )


def in_order_of_choice(plans: Sequence[Plan], *, inline: bool) -> list[Plan]:
    """The best back end first, whatever the order given. Refuses plans that do not fit together."""
    if not plans:
        raise InputError("there is no plan to emit: give at least one")
    first = plans[0]
    for other in plans[1:]:
        if other.field_description != first.field_description:
            raise InputError(
                f"the plans are for different fields: {first.field_description}, and "
                f"{other.field_description}.\nEmit each field by itself."
            )
        if _ops(other) != _ops(first):
            raise InputError(
                f"the plans have different ops: {first.backend} has {_ops(first)}, and "
                f"{other.backend} has {_ops(other)}.\nSearch for each with the same --ops and "
                "--convert."
            )
    if first.over and len(plans) > 1:
        raise InputError(
            "--over multiplies by log tables on every back end, so dispatch would gain nothing: "
            "give --backend portable alone"
        )
    check_backends([plan.backend for plan in plans], inline=inline)
    if len(plans) > 1:
        plans = list(map(_for_any_cpu, plans))
    return sorted(plans, key=lambda plan: list(BACKENDS).index(plan.backend), reverse=True)


def _for_any_cpu(plan: Plan) -> Plan:
    """AMD's CPUs before Zen 3 would pick avx2, and their PEXT is microcoded."""
    if plan.backend != "avx2":
        return plan
    return plan.with_ops(tuple(Sqrt() if op == Sqrt(pext=True) else op for op in plan.ops))


def _ops(plan: Plan) -> str:
    names = (f"convert {op.other}" if isinstance(op, Convert) else op.name for op in plan.ops)
    return ", ".join(sorted(names)) or "none"


class Prototype(NamedTuple):
    """A function of the header. `name` is without the prefix."""

    result: str
    name: str
    parameters: str

    @property
    def arguments(self) -> str:
        return ", ".join(re.findall(r"(\w+)(?:,|$)", self.parameters.removesuffix("void")))


def prototypes(header: str, prefix: str) -> list[Prototype]:
    """Read from the header itself, so that a new op is dispatched with no further word."""
    found = re.findall(rf"^(\w+) {prefix}_(\w+)\((.*)\);$", header, re.MULTILINE)
    return [Prototype(*groups) for groups in found]


@dataclass(frozen=True)
class SharedMap:
    """Data that is held once for all its `users`, which are back ends."""

    held: HeldMap
    initialiser: str
    users: list[str]


class Tables:
    """The static maps of several back ends as one array, and the bytes that the file holds."""

    def __init__(self, assemblies: Sequence[Assembly], prefix: str) -> None:
        self._assemblies, self._prefix = assemblies, prefix.upper()
        self.accessor = f"{prefix}_tables"
        by_data: dict[str, SharedMap] = {}
        self._shared: dict[tuple[str, str], SharedMap] = {}
        for assembly in assemblies:
            backend = assembly.plan.backend
            for held in (held for block in assembly.static_blocks for held in block.maps):
                data = held.initialiser()
                shared = by_data.setdefault(data, SharedMap(held, data, []))
                if backend not in shared.users:
                    shared.users.append(backend)
                self._shared[backend, held.name] = shared
        # The most divisible sizes come first, so all stay aligned whichever are left out.
        self.maps = sorted(by_data.values(), key=lambda each: -math.gcd(each.held.size_bytes, 64))

    def offset(self, backend: str, name: str) -> str:
        """The C constant that says where a back end's map starts."""
        return f"{self._prefix}_MAP_{self.maps.index(self._shared[backend, name])}"

    def condition(self, backends: Iterable[str]) -> str:
        """True in a build that has any of them."""
        return " || ".join(f"{self._prefix}_HAS_{name.upper()}" for name in backends)

    @property
    def users(self) -> list[str]:
        return list(dict.fromkeys(backend for backend, _ in self._shared))

    @property
    def byte_terms(self) -> list[str]:
        """C expressions that add up to a build's static bytes, and the most that init adds."""
        static: Counter[str] = Counter()
        built: Counter[str] = Counter()
        for shared in self.maps:
            static[self.condition(shared.users)] += shared.held.size_bytes
        for assembly in self._assemblies:
            plan, condition = assembly.plan, self.condition([assembly.plan.backend])
            in_maps = sum(block.size_bytes for block in assembly.static_blocks)
            rest = plan.memory_bytes + plan.ops_memory_bytes - in_maps
            (built if assembly.static_blocks != assembly.blocks else static)[condition] += rest
        terms = [f"({condition} ? {size} : 0)" for condition, size in (+static).items()]
        if largest := "".join(f"{each} ? {size} : " for each, size in built.most_common()):
            terms.append(f"({largest}0)")
        return terms or ["0"]
