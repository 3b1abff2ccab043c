"""Times `itgen search` as a whole process on one core, beside its targets."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

import itgen
from itgen.algebra.names import PAPER_FIELDS
from itgen.model.bundled import find_profile

HARD_DEGREES = (768, 1024, 1536, 2039, 2047, 2048)
MAX_MIB = 1024


class Job(NamedTuple):
    """A `max_gap` of 0 asks for a proof."""

    work: str
    degree: int
    options: tuple[str, ...]
    max_seconds: float | None
    max_gap: float


def jobs(profile_name: str | None, folder: Path) -> Iterator[Job]:
    profile = find_profile(profile_name) if profile_name else itgen.measure_profile()
    source = ("--profile", profile_name) if profile_name else ()
    for work, options, max_seconds, max_gap in (
        ("best within 1 MiB", ("--mem", "1MiB"), 1, 0),
        ("vt frontier", ("--model", "vt", "--frontier"), 5, 0),
        ("best frontier", ("--frontier",), None, 0.05),
    ):
        for field in PAPER_FIELDS:
            yield Job(work, field.degree, (*source, *options), max_seconds, max_gap)

    # The hard degrees borrow the costs of the profile's largest field, and so need no measuring.
    largest = max(profile.fields, key=lambda entry: entry.field.degree)
    borrowed = tuple(
        msgspec.structs.replace(largest, field=itgen.parse_field(degree), kernels=None, rivals=())
        for degree in HARD_DEGREES
    )
    path = folder / "borrowed.json"
    itgen.save_profile(msgspec.structs.replace(profile, fields=borrowed), path)
    for model in ("vt", "best"):
        for degree in HARD_DEGREES:
            unlimited = ("--profile", str(path), "--model", model, "--mem", "unlimited")
            yield Job(f"{model}, unlimited", degree, unlimited, 20, 0.05)


def run(job: Job, folder: Path) -> bool:
    """Print the job's row, and say whether it met its targets."""
    command = [sys.executable, "-m", "itgen", "search", "--field", str(job.degree), *job.options]
    command += ["--json", "--force", "-o", str(folder / "found.json")]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status:
            raise click.ClickException(f"{' '.join(command)} failed:\n{errors.read()}")
        found = json.load(output)
    plans = found.get("points", [found])
    gap = max(1 - plan["lower_bound"] / plan["predicted"] for plan in plans)
    proven = all(plan["proven_optimal"] for plan in plans)
    mib = usage.ru_maxrss / 1024
    met = seconds <= (job.max_seconds or seconds) and mib <= MAX_MIB
    met = met and (proven or gap < job.max_gap)
    target = f"{job.max_seconds} s, " if job.max_seconds else ""
    target += f"gap {job.max_gap:.0%}" if job.max_gap else "proven"
    click.echo(
        f"{job.work:18} {job.degree:5} {len(plans):6} {seconds:8.2f} {mib:5.0f} "
        f"{'proven' if proven else f'{gap:.1%}':>7}  {target:13} {'met' if met else 'MISSED'}"
    )
    return met


@click.command(help=__doc__)
@click.option("--profile", metavar="NAME|FILE", help="[default: this host's cached profile]")
@click.option("--only", default="", metavar="TEXT", help="Only the rows whose work holds this.")
def main(profile: str | None, only: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            chosen = [job for job in jobs(profile, folder) if only in job.work]
        except itgen.ItgenError as error:
            raise click.ClickException(str(error)) from error
        if not chosen:
            raise click.UsageError(f"no row's work holds {only!r}: try 'frontier' or 'unlimited'")
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        click.echo(
            f"{'work':18} {'m':>5} {'plans':>6} {'seconds':>8} {'MiB':>5} {'gap':>7}  target"
        )
        missed = sum(not run(job, folder) for job in chosen)
    if missed:
        raise click.ClickException(f"{missed} of {len(chosen)} rows missed their targets")


if __name__ == "__main__":
    main()
