"""Where commands read their plans, and where they may write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

import itgen
from itgen.cli.options import given_flags, to_options
from itgen.errors import InputError
from itgen.observer import Observer

PLAN_FILE = Path("itgen-plan.json")
FRONTIER_FILE = Path("itgen-frontier.json")


def check_outputs(kind: str, output: Path | None, plot: Path | None, *, force: bool) -> None:
    """Refuse, before any long work, a file that cannot be written or should not be lost."""
    from itgen.api.output import check_plot_path
    from itgen.model.files import kind_of_file
    from itgen.model.writing import check_writable

    if plot is not None:
        check_plot_path(plot)
    if output is None:
        return
    check_writable(output)
    if plot is not None and plot.resolve() == output.resolve():
        raise click.UsageError(f"-o and --plot both name {output}.")
    if force or is_stdout(output) or not output.is_file() or output.stat().st_size == 0:
        return
    found = kind_of_file(output)
    # Under a default name, a file too damaged to tell is still itgen's.
    if found != kind and (found or output not in (PLAN_FILE, FRONTIER_FILE)):
        held = f"holds a {found}, not a {kind}" if found else "exists, and is not itgen's"
        raise InputError(f"{output} {held}.\nChoose another -o, or overwrite it with --force.")


def is_stdout(output: Path | None) -> bool:
    """With `-o /dev/stdout`, the file is the whole of the output."""
    from itgen.model.writing import is_open_as

    return output is not None and output != Path("/dev/null") and is_open_as(output, 1)


def read_banner(path: Path | None) -> str:
    from itgen.model.files import read_text

    try:
        return "" if path is None else read_text(path)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"cannot read the banner {path}: {cause}; give a text file") from None


@dataclass(frozen=True)
class PlanSource:
    """Plans from a file, loaded at once, or from the plan options, searched on demand."""

    options: "itgen.Options | None"
    saved: "tuple[itgen.Plan, ...]"
    frontier: bool
    point: int | None

    @classmethod
    def of(
        cls, path: Path | None, values: dict[str, Any], point: int | None, *, frontier: bool = False
    ) -> "PlanSource":
        frontier = frontier or point is not None
        if given := given_flags(values):
            if path is not None:
                raise click.UsageError(
                    f"a plan file contradicts {given[0]}: give a file or plan options, not both."
                )
            return cls(to_options(values), (), frontier, point)
        if path is None:
            path = FRONTIER_FILE if frontier else PLAN_FILE
            if not path.exists():
                raise InputError(
                    f"there is no {path} here.\nRun `itgen search --field F"
                    f"{' --frontier' * frontier}` first, or give a file or --field."
                )
        if not frontier:
            return cls(None, (itgen.load_plan(path),), frontier, point)
        return cls(None, _pick(itgen.load_frontier(path), point), frontier, point)

    @property
    def field(self) -> "itgen.Field":
        from itgen.api.options import as_field

        return as_field(self.options.field) if self.options else self.saved[0].field

    def plans(self, cc: str | None, observer: Observer) -> "tuple[itgen.Plan, ...]":
        if self.options is None:
            return self.saved
        if self.frontier:
            return _pick(itgen.find_frontier(self.options, cc=cc, observer=observer), self.point)
        return (itgen.find_plan(self.options, cc=cc, observer=observer),)


def _pick(frontier: "itgen.Frontier", point: int | None) -> "tuple[itgen.Plan, ...]":
    return frontier.points if point is None else (frontier.point(point),)
