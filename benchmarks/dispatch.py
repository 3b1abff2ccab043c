"""Times what run-time dispatch adds to an inversion: `make bench`."""

import click

import itgen
from itgen.cli.console import ConsoleObserver
from itgen.codegen.probes import inverse_probe
from itgen.measure.compiler import find_compiler
from itgen.measure.host import describe_machine, resolve_backend
from itgen.measure.timing import Stage, measure
from itgen.model.backends import BACKENDS
from itgen.model.plan import Plan
from itgen.observer import Observer

_TARGET_PERCENT = 3
_TARGET_DEGREE = 233
_SECONDS = 4
# Where code and tables happen to lie moves a time by more than dispatch does, so several copies of
# each file are timed.
_COPIES = 4


def time_both(alone: Plan, plans: list[Plan], cc: str | None, observer: Observer) -> list[float]:
    """The mean time of an inversion by `alone`, and by a file that dispatches to it."""
    probes, files = [], {}
    for copy in range(2 * _COPIES):
        prefix = f"copy{copy}"
        probe, sources = inverse_probe(alone, prefix)
        if copy % 2:
            # The probe's own addition to the source follows what was emitted.
            addition = sources[f"{prefix}.c"].removeprefix(
                itgen.render_c(alone, prefix=prefix).source
            )
            sources |= itgen.render_c(plans, prefix=prefix).files
            sources[f"{prefix}.c"] += addition
        probes.append(probe)
        files.update(sources)
    result = measure(
        probes,
        files,
        backend=resolve_backend(alone.backend),
        compiler=find_compiler(cc),
        seconds=_SECONDS,
        stage=Stage(observer, "timing with and without dispatch"),
    )
    medians = [result.timing(probe).median for probe in probes]
    return [sum(medians[kind::2]) / _COPIES for kind in (0, 1)]


@click.command()
@click.option("--field", default=str(_TARGET_DEGREE), show_default=True)
@click.option("--profile", help="Default: this CPU's.")
@click.option("--cc", help="The C compiler.")
def main(field: str, profile: str | None, cc: str | None) -> None:
    """Time this CPU's best back end by itself, and in a file that holds every back end."""
    try:
        best = resolve_backend(None).name
        with ConsoleObserver() as observer:
            options = itgen.Options(field, backend=best, profile=profile)
            alone = itgen.find_plan(options, cc=cc, observer=observer)
            # The others never run here, so any costs will do for them.
            others = [
                itgen.find_plan(itgen.Options(field, backend=name, c_mul=3, c_sq=1))
                for name in BACKENDS
                if name != best
            ]
            direct, dispatched = time_both(alone, [alone, *others], cc, observer)
    except itgen.ItgenError as error:
        raise click.ClickException(str(error)) from error
    machine, added = describe_machine(find_compiler(cc)), 100 * (dispatched / direct - 1)
    click.echo(f"{machine.cpu}, back end {best}, {machine.compiler}, -O2")
    click.echo(
        f"One inversion at m={alone.field.degree} in a dependent chain: {direct:.1f} by itself, "
        f"{dispatched:.1f} with dispatch ({added:+.1f}%)"
    )
    if alone.field.degree == _TARGET_DEGREE:
        verdict = "met" if added <= _TARGET_PERCENT else "MISSED"
        click.echo(f"Target: at most {_TARGET_PERCENT}%, {verdict}")


if __name__ == "__main__":
    main()
