"""Times itgen's inverses beside NTL's and OpenSSL's, interleaved in one run: `make bench`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from jinja2 import Template
from rich.console import Console
from rich.table import Table

import itgen
from itgen.algebra.field import Field
from itgen.algebra.names import PAPER_FIELDS
from itgen.cli.console import ConsoleObserver
from itgen.codegen.probes import Probe, inverse_probe, sample_elements
from itgen.measure.compiler import find_compiler
from itgen.measure.host import describe_machine, resolve_backend
from itgen.measure.timing import Stage, measure
from itgen.model.plan import Plan
from itgen.observer import Observer

PEERS = ("Ntl", "OpenSsl")
LINK_FLAGS = ("-lntl", "-lcrypto", "-lstdc++", "-pthread")
# OpenSSL refuses a larger field.
_OPENSSL_MAX_DEGREE = 661
_SECONDS = 8

# Times NTL's speed, for the paper's eight fields within 1 MiB.
_TARGETS = {
    "untuned": (6, 6, 6, 6, 6, 6, 4.5, 3.5),
    "avx2": (12, 10, 10, 10, 9, 10, 8, 6),
    "avx512": (13, 10, 10.3, 10, 9.5, 10, 9, 7.5),
}


class Row(NamedTuple):
    plan: Plan
    ours: float
    ntl: float
    openssl: float | None


def peer_probes(fields: Sequence[Field]) -> tuple[dict[tuple[str, Field], Probe], dict[str, str]]:
    probes, described = {}, []
    for index, field in enumerate(fields):
        length = field.degree // 8 + 1
        values = [value.to_bytes(length, "little") for value in sample_elements(field)]
        for peer in PEERS if field.degree <= _OPENSSL_MAX_DEGREE else PEERS[:1]:
            probes[peer, field] = Probe(f"{peer}_{index}")
            described.append((peer, index, field.polynomial.to_bytes(length, "little"), values))
    template = Path(__file__).with_name("peer_probes.cpp.j2").read_text()
    return probes, {"peers.cpp": Template(template, trim_blocks=True).render(probes=described)}


def time_beside_peers(plans: Sequence[Plan], cc: str | None, observer: Observer) -> list[Row]:
    peers, files = peer_probes([plan.field for plan in plans])
    ours = []
    for index, plan in enumerate(plans):
        probe, sources = inverse_probe(plan, f"plan{index}")
        ours.append(probe)
        files.update(sources)
    result = measure(
        [*ours, *peers.values()],
        files,
        backend=resolve_backend(plans[0].backend),
        compiler=find_compiler(cc),
        seconds=_SECONDS,
        stage=Stage(observer, "timing beside NTL and OpenSSL"),
        link_flags=LINK_FLAGS,
    )
    medians = {key: result.timing(probe).median for key, probe in peers.items()}
    return [
        Row(
            plan,
            result.timing(probe).median,
            medians["Ntl", plan.field],
            medians.get(("OpenSsl", plan.field)),
        )
        for plan, probe in zip(plans, ours, strict=True)
    ]


def comparison(rows: Sequence[Row], targets: Mapping[Field, float]) -> Table:
    table = Table(box=None)
    for heading in (
        "m",
        "KiB",
        "predicted",
        "itgen",
        "NTL",
        "OpenSSL",
        "x NTL",
        "x OpenSSL",
        "target",
    ):
        table.add_column(heading, justify="right")
    for plan, ours, ntl, openssl in rows:
        target = targets.get(plan.field)
        table.add_row(
            str(plan.field.degree),
            *(f"{value:.0f}" for value in (plan.memory_bytes / 1024, plan.predicted, ours, ntl)),
            f"{openssl:.0f}" if openssl else "",
            f"{ntl / ours:.1f}",
            f"{openssl / ours:.1f}" if openssl else "",
            f"{target} {'met' if ntl / ours >= target else 'MISSED'}" if target else "",
        )
    return table


@click.command()
@click.option("--field", "fields", multiple=True, help="Repeatable. Default: the paper's eight.")
@click.option("--backend", help="Default: the best that this CPU runs.")
@click.option("--cc", help="The C compiler. It must compile C++ too.")
@click.option("--tune/--no-tune", default=True, help="Tune each plan, or only search for it.")
def main(fields: Sequence[str], backend: str | None, cc: str | None, tune: bool) -> None:
    """Time inverses with up to 1 MiB of static tables beside NTL's and OpenSSL's."""
    try:
        with ConsoleObserver() as observer:
            plans = [
                itgen.tune_plan(options, cc=cc, observer=observer)[0].plan
                if tune
                else itgen.find_plan(options, cc=cc, observer=observer)
                for options in (itgen.Options(f, backend=backend) for f in fields or PAPER_FIELDS)
            ]
            rows = time_beside_peers(plans, cc, observer)
    except itgen.ItgenError as error:
        raise click.ClickException(str(error)) from error
    machine = describe_machine(find_compiler(cc))
    click.echo(f"{machine.cpu}, back end {plans[0].backend}, {machine.compiler}, -O2")
    click.echo(f"Time of one inversion in a dependent chain, in {plans[0].unit}:")
    targets = _TARGETS.get(plans[0].backend if tune else "untuned", ())
    Console(width=120).print(comparison(rows, dict(zip(PAPER_FIELDS, targets, strict=False))))


if __name__ == "__main__":
    main()
