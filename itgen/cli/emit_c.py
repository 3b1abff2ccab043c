from pathlib import Path
from typing import Any

import click

import itgen
from itgen.cli import options
from itgen.cli.console import ConsoleObserver, print_json
from itgen.cli.paths import read_banner
from itgen.cli.plan_source import PlanSource


@click.command("emit-c", short_help="Write a plan as PREFIX.h and PREFIX.c.")
@click.argument("plan_file", metavar="[PLAN]", type=options.PATH, required=False)
@options.point_option
@options.recipe_option
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="DIR",
    default=".",
    show_default=True,
    help="The folder to write in.",
)
@options.c_options
@options.force_option
@options.json_option
@options.plan_options
@options.cc_option
def emit_c(
    plan_file: Path | None,
    point: int | None,
    recipe: str | None,
    output: Path,
    prefix: str | None,
    banner: Path | None,
    inline: bool,
    force: bool,
    as_json: bool,
    cc: str | None,
    **plan_values: Any,
) -> None:
    """Write the C for PLAN (default: itgen-plan.json), or for --field after a search.

    \b
    Examples:
      itgen emit-c
      itgen emit-c itgen-frontier.json --point 3 -o src/gen --prefix b283
      itgen emit-c --field B-283 --profile haswell --mem 64KiB
    """
    from itgen.api.output import check_c_folder
    from itgen.report.plans import summarise_plan

    source = PlanSource.of(plan_file, recipe, plan_values, point)
    options.refuse_idle_compiler(cc, source.options)
    banner_text = read_banner(banner)
    check_c_folder(output, source.field, prefix=prefix, force=force)
    with ConsoleObserver() as observer:
        [plan] = source.plans(cc, observer)
    paths = itgen.emit_c(
        plan, output, prefix=prefix, banner=banner_text, inline=inline, force=force
    )
    if as_json:
        print_json({"files": list(map(str, paths)), "plan": plan})
    else:
        click.echo(f"{summarise_plan(plan)}\nWrote {' and '.join(map(str, paths))}.")
