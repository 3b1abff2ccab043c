from pathlib import Path

import click

import itgen
from benchmarks.paper import composite, experiments, pictures, report
from itgen.algebra.names import PAPER_FIELDS
from itgen.cli.console import ConsoleObserver, say
from itgen.model.files import write_atomically
from itgen.model.plan import Model, Placement
from itgen.report.drawing import render


@click.command(context_settings={"show_default": True})
@click.option(
    "--field",
    "degrees",
    type=click.Choice([str(field.degree) for field in PAPER_FIELDS]),
    multiple=True,
    help="Only this field, and not the subfield paper. Repeatable.",
)
@click.option("--model", type=click.Choice(["vt", "best"]), default="vt", help="Of the frontiers.")
@click.option("--tables", type=click.Choice(["runtime", "static"]), default="runtime")
@click.option("--quick", is_flag=True, help="Make do with a quick profile.")
@click.option("-o", "--output", type=click.Path(path_type=Path), default="build/paper")
def main(
    degrees: tuple[str, ...], model: Model, tables: Placement, quick: bool, output: Path
) -> None:
    """Repeat the papers' experiments on this CPU, and write a report."""
    output.mkdir(parents=True, exist_ok=True)
    everything = []
    try:
        with ConsoleObserver() as observer:
            profile = itgen.measure_profile(*degrees, quick=quick, observer=observer)
        for entry in profile.fields:
            say(f"m = {entry.field.degree}")
            with ConsoleObserver() as observer:
                everything.append(experiments.run(profile, entry, model, tables, observer))
        images = {
            output / f"figure{number}.png": render(figure, ".png")
            for number, figure in enumerate(pictures.figures(everything), start=1)
        }
        text = report.report(profile, everything)
        if not degrees:
            with ConsoleObserver() as observer:
                text += f"\n{composite.section(observer, quick=quick).rstrip()}\n"
        write_atomically({output / "report.md": text, **images})
    except itgen.ItgenError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Median model error: {report.median_error(everything):.1%}")
    click.echo(f"Wrote {output / 'report.md'}.")


if __name__ == "__main__":
    main()
