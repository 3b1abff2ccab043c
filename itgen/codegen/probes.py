"""C for the benchmarks, made from the templates that emitted code is made from."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from itgen.algebra.field import Field
from itgen.codegen.arithmetic import arithmetic
from itgen.codegen.emit import render_c
from itgen.codegen.families import FAMILIES
from itgen.codegen.lookup import lookup
from itgen.codegen.render import render
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels
from itgen.model.plan import Placement, Plan
from itgen.model.table import Table

_KNOWN_INVERSES = 16
_HUGE_PAGE = 2 << 20
# Long enough to dwarf the clock's overhead, and short enough that most samples meet no interrupt.
_SAMPLE_TICKS = 200_000
# No cache holds more, so warming more only costs time.
_MOST_WARMED_BYTES = 48 << 20
_FEWEST_ROUNDS = 5
_MOST_ROUNDS = 2001


@dataclass(frozen=True)
class Probe:
    """A C function `void f(size_t repeats, size_t argument, const uint64_t *tables)` to time.

    Its tables are random words in the given placement, unless `setup` names a C function
    `const char *f(const uint64_t **tables)` that supplies them, and returns a fault or NULL.
    """

    function: str
    argument: int = 0
    table_bytes: int = 0
    placement: Placement = "static"
    setup: str | None = None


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
    methods: Sequence[Table] = (),
    overlapping: Table | None = None,
) -> str:
    """Defines PREFIX_squares, and PREFIX_lookups_METHOD for each method.

    With `overlapping`, PREFIX_waiting and PREFIX_overlapped do the same two steps, but in the
    latter that method's lookup need not wait for the first step.
    """
    return render(
        "harness/kernel_probes.c.j2",
        prefix,
        k=arithmetic(field, backend, kernels, prefix),
        lookups=[lookup(field, backend, method) for method in methods],
        overlapping=overlapping,
        seed=c_words(sample_elements(field)[0], field),
    )


def inverse_probe(plan: Plan, prefix: str) -> tuple[Probe, dict[str, str]]:
    """A probe of the plan's emitted inverse, and the files that define it."""
    field = plan.field
    known = [
        (c_words(value, field), c_words(field.modulus.inverse(value), field))
        for value in sample_elements(field)
    ]
    sources = render_c(plan, prefix=prefix)
    unit = render("harness/inverse_tables.c.j2", prefix, has_tables=plan.memory_bytes > 0)
    files = {
        f"{prefix}.h": sources.header,
        f"{prefix}.c": sources.source + unit,
        f"{prefix}_probe.c": render("harness/inverse_probe.c.j2", prefix, known=known),
    }
    return Probe(f"{prefix}_chain", table_bytes=plan.memory_bytes, setup=f"{prefix}_setup"), files


def sample_elements(field: Field) -> list[int]:
    """The same non-zero elements on every run."""
    generator = random.Random(field.polynomial)
    return [generator.getrandbits(field.degree) or 1 for _ in range(_KNOWN_INVERSES)]


def c_words(value: int, field: Field) -> list[str]:
    return [f"{value >> 64 * index & (1 << 64) - 1:#x}u" for index in range(field.words)]
