"""Results go to standard output; progress and notices go to standard error."""

import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Self

import click

from itgen.observer import Observer

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_SECONDS = 0.2
_LINE_SECONDS = 3.0


def say(message: str) -> None:
    """Write to standard error. A reader that has gone away stops no work."""
    with suppress(OSError):
        click.echo(message, err=True)


def print_json(value: object, **extra_keys: object) -> None:
    import msgspec

    from itgen.model.files import to_json

    click.echo(to_json(msgspec.to_builtins(value) | extra_keys), nl=False)


class ConsoleObserver(Observer):
    """A bar on a terminal, and a line now and then elsewhere. Quick work shows neither."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._interval = _BAR_SECONDS if self._on_terminal else _LINE_SECONDS
        self._last_shown = time.monotonic()
        self._bar: Progress | None = None
        self._noticed: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            with suppress(OSError):
                self._bar.stop()

    def progress(self, activity: str, done: float, total: float) -> None:
        if time.monotonic() - self._last_shown < self._interval:
            return
        self._last_shown = time.monotonic()
        share = min(done / total, 1) if total else 0
        if self._on_terminal:
            bar = self._bar = self._bar or _start_bar()
            bar.update(bar.task_ids[0], description=activity, completed=share, refresh=True)
        else:
            say(f"{activity}: {share:.0%}")

    def notice(self, message: str) -> None:
        if message in self._noticed:
            return
        self._noticed.add(message)
        if self._bar:
            self._bar.console.out(f"note: {message}", highlight=False)
        else:
            say(f"note: {message}")


def _start_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        # A refreshing thread would compete with the code that is being timed.
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar
