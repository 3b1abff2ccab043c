"""Lays text out in columns."""

from collections.abc import Iterable, Sequence
from io import StringIO

from rich.console import Console
from rich.table import Column, Table

# So wide that no cell is ever cut or wrapped; scripts and terminals get the same text.
_WIDTH = 1000


def columns(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table. A heading that starts with `>` makes its column right-aligned."""
    table = Table(
        *(
            Column(heading.removeprefix(">"), justify="right" if heading[:1] == ">" else "left")
            for heading in headings
        ),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*row)
    text = StringIO()
    Console(file=text, width=_WIDTH, color_system=None, markup=False, emoji=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def labelled(facts: dict[str, str]) -> str:
    width = max(map(len, facts)) + 2
    return "\n".join(f"{label + ':':{width}}{fact}" for label, fact in facts.items())


def cost(value: float) -> str:
    return f"{value:.1f}" if value >= 10 else f"{value:.3g}"


def printable(text: str) -> str:
    """Text from a file, with nothing in it that a terminal would act on."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
