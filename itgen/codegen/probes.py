"""C for the benchmarks, made from the templates that emitted code is made from."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from itgen.algebra.field import Field
from itgen.codegen.arithmetic import arithmetic
from itgen.codegen.assembly import assemble
from itgen.codegen.emit import render_c
from itgen.codegen.families import FAMILIES
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.parts import Timed
from itgen.codegen.render import render
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels
from itgen.model.methods import Method
from itgen.model.plan import Placement, Plan

_KNOWN_INVERSES = 16
_HUGE_PAGE = 2 << 20
# Long enough to dwarf the clock's overhead, and short enough that most samples meet no interrupt.
_SAMPLE_TICKS = 200_000
# No cache holds more, so warming more only costs time.
_MOST_WARMED_BYTES = 48 << 20
_FEWEST_ROUNDS = 5
_MOST_ROUNDS = 2001

_ALWAYS_TIMED = {
    "inv": Timed("{p}_add(x, x, c); {p}_inv(x, x);"),
    "mul": Timed("{p}_mul(x, x, c);"),
    "sqr": Timed("{p}_sqr(x, x);"),
}


@dataclass(frozen=True)
class Probe:
    """A C function `void f(size_t repeats, size_t argument, const uint64_t *tables)` to time.

    Its tables are random words in the given placement, unless `setup` names a C function
    `const char *f(const uint64_t **tables)` that supplies them, and returns a fault or NULL.
    Its time is divided among the `calls` of one repeat.
    """

    function: str
    argument: int = 0
    table_bytes: int = 0
    placement: Placement = "static"
    setup: str | None = None
    calls: int = 1


def driver(probes: Sequence[Probe], backend: Backend, seconds: float) -> str:
    """The program that times these probes for about so long."""
    largest = max((probe.table_bytes for probe in probes if not probe.setup), default=0)
    return render(
        "harness/driver.c.j2",
        "driver",
        probes=probes,
        backend=backend,
        cpu=FAMILIES[backend.family].cpu_check(backend.features),
        region_bytes=largest and (largest // _HUGE_PAGE + 4) * _HUGE_PAGE,
        warmed_bytes=_MOST_WARMED_BYTES,
        sample_ticks=_SAMPLE_TICKS,
        fewest_rounds=_FEWEST_ROUNDS,
        most_rounds=_MOST_ROUNDS,
        seconds=seconds,
    )


def kernel_probes(
    field: Field,
    backend: Backend,
    kernels: Kernels,
    prefix: str,
    methods: Sequence[Method] = (),
    overlapping: Method | None = None,
) -> str:
    """Defines PREFIX_squares, and PREFIX_lookups_METHOD for each method.

    With `overlapping`, PREFIX_waiting and PREFIX_overlapped do the same two steps, but in the
    latter that method's lookup need not wait for the first step. PREFIX_overlapped_squares is
    PREFIX_squares on the value before the last.
    """
    return render(
        "harness/kernel_probes.c.j2",
        prefix,
        k=arithmetic(field, backend, kernels, prefix),
        functions=[MapFunction.square(field, method) for method in methods],
        overlapping=overlapping,
        seed=c_words(sample_elements(field)[0], field),
    )


def inverse_probe(plan: Plan, prefix: str) -> tuple[Probe, dict[str, str]]:
    """A probe of the plan's emitted inverse, and the files that define it."""
    probes, files = function_probes(plan, prefix)
    return probes["inv"], files


def function_probes(plan: Plan, prefix: str) -> tuple[dict[str, Probe], dict[str, str]]:
    """A probe of inv, mul, sqr and each op's functions, by name, and the files of them all."""
    chains = dict(_ALWAYS_TIMED)
    assembly = assemble(plan, prefix)
    for part in assembly.parts:
        chains.update(part.timed)
    field = plan.field
    known = [
        (c_words(value, field), c_words(assembly.arithmetic.basis.inverse(value), field))
        for value in sample_elements(field)
    ]
    sources = render_c(plan, prefix=prefix)
    accessor = "composite/probed_tables.c.j2" if plan.over else "harness/inverse_tables.c.j2"
    unit = render(accessor, prefix, has_tables=plan.memory_bytes > 0)
    map_readers = {name for part in assembly.parts[1:] if part.maps for name in part.timed}
    if map_readers:
        unit += render("harness/op_setup.c.j2", prefix)
    files = {
        f"{prefix}.h": sources.header,
        f"{prefix}.c": sources.source + unit,
        f"{prefix}_probe.c": render(
            "harness/inverse_probe.c.j2", prefix, known=known, chains=chains
        ),
    }
    probes = {}
    for name, timed in chains.items():
        setup, warmed = "setup", plan.memory_bytes if plan.over or name.startswith("inv") else 0
        if name in map_readers:
            setup, warmed = "op_setup", plan.ops_memory_bytes
        probes[name] = Probe(
            f"{prefix}_chain_{name}",
            table_bytes=warmed,
            setup=f"{prefix}_{setup}",
            calls=timed.calls,
        )
    return probes, files


def sample_elements(field: Field) -> list[int]:
    """The same non-zero elements on every run."""
    generator = random.Random(field.polynomial)
    return [generator.getrandbits(field.degree) or 1 for _ in range(_KNOWN_INVERSES)]


def c_words(value: int, field: Field) -> list[str]:
    return [f"{value >> 64 * index & (1 << 64) - 1:#x}u" for index in range(field.words)]
