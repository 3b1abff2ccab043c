"""Times `itgen poly find` on one core, beside its targets.

Each degree is searched in this process, and the slowest is then timed as a whole command.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence

import click

from itgen.api.polynomials import PolynomialRequest, find_polynomials

# Degrees, and the seconds that they may take.
TARGETS = ((range(2, 572), 2), (range(572, 2049), 30))


def search_seconds(request: PolynomialRequest) -> float:
    started = time.process_time()
    find_polynomials(request)
    return time.process_time() - started


def command_seconds(request: PolynomialRequest) -> float:
    """The CPU time of the whole process, which other work on the machine changes little."""
    command = [sys.executable, "-m", *str(request).split()]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"`{request}` failed")
    return usage.ru_utime + usage.ru_stime


def run(degrees: Sequence[int], sqrt_friendly: bool, max_seconds: float) -> bool:
    """Print one row, and say whether it met its target."""
    requests = (PolynomialRequest(degree, sqrt_friendly=sqrt_friendly) for degree in degrees)
    times = {request: search_seconds(request) for request in requests}
    slowest = max(times, key=times.__getitem__)
    seconds = command_seconds(slowest)
    click.echo(
        f"{len(times):4} degrees to {max(degrees):4}: mean search "
        f"{sum(times.values()) / len(times):5.2f} s; slowest `{slowest}`, {seconds:.2f} s; "
        f"target {max_seconds} s {'met' if seconds <= max_seconds else 'MISSED'}"
    )
    return seconds <= max_seconds


@click.command(help=__doc__)
@click.option(
    "--steps",
    type=click.IntRange(min=1),
    nargs=2,
    default=(1, 37),
    show_default=True,
    help="Take every so many degrees, down from 571 and from 2048. 1 1 takes all.",
)
def main(steps: tuple[int, int]) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    met = [
        run(degrees[::-step], sqrt_friendly, max_seconds)
        for (degrees, max_seconds), step in zip(TARGETS, steps, strict=True)
        for sqrt_friendly in (False, True)
    ]
    if not all(met):
        raise click.ClickException(f"{met.count(False)} of {len(met)} rows missed their targets")


if __name__ == "__main__":
    main()
