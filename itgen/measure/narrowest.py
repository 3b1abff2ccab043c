"""Probes of the narrowest map of each kind: the latency that a subfield's maps cannot shed."""

from itgen.algebra.field import Field
from itgen.algebra.subfield import subfield_degrees
from itgen.codegen.arithmetic import arithmetic
from itgen.codegen.maps.registry import MapFunction
from itgen.codegen.probes import Probe, c_words, sample_elements
from itgen.codegen.render import render
from itgen.model.backends import Backend
from itgen.model.kernels import Kernels
from itgen.model.methods import MATRIX_METHODS, Method, runs_on
from itgen.model.narrow_costs import narrowest_bits, narrowest_key
from itgen.model.table import Table

_PREFIX = "narrowest"


def narrowest_probes(
    field: Field, backend: Backend, kernels: Kernels
) -> tuple[dict[str, Probe], dict[str, str]]:
    """Each is a lookup and a multiplication, under its key in `Costs.routines`; and their file."""
    if not subfield_degrees(field.degree):
        return {}, {}
    methods: list[Method] = [Table(2, "aligned")]
    methods += [method for method in MATRIX_METHODS if runs_on(method, backend)]
    functions = [
        MapFunction(field, method, narrowest_bits(method, field), field.degree)
        for method in methods
    ]
    text = render(
        "harness/kernel_probes.c.j2",
        _PREFIX,
        k=arithmetic(field, backend, kernels, _PREFIX),
        functions=functions,
        overlapping=None,
        seed=c_words(sample_elements(field)[0], field),
    )
    probes = {
        narrowest_key(each.method): Probe(f"{_PREFIX}_lookups_{each.name}", 1, each.size_bytes)
        for each in functions
    }
    return probes, {f"{_PREFIX}.c": text}
