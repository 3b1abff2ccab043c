"""Turns a graph of C expressions into statements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_LONGEST_NESTED_EXPRESSION = 44


@dataclass(eq=False, frozen=True)
class Expression:
    """`text` has a `{}` for each operand. `infix` text needs brackets inside other text."""

    text: str
    operands: tuple["Expression", ...]
    serial: int
    infix: bool = False
    name: str | None = None


class Body(NamedTuple):
    """Each temporary with its value, then the results. Inputs are all read before any result."""

    temporaries: list[tuple[str, str]]
    results: list[str]

    @property
    def reads_input(self) -> bool:
        return any("->" in value for _, value in self.temporaries)

    @property
    def expressions(self) -> list[str]:
        return [value for _, value in self.temporaries] + self.results


class Expressions:
    """Makes each expression once, and keeps them in the order they were made."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, tuple[Expression, ...]], Expression] = {}

    def __call__(
        self, text: str, *operands: Expression, infix: bool = False, name: str | None = None
    ) -> Expression:
        made = Expression(text, operands, len(self._made), infix, name)
        return self._made.setdefault((text, operands), made)

    def body(self, results: Sequence[Expression]) -> Body:
        uses = Counter(results)
        for expression in reversed(self._made.values()):
            if uses[expression]:
                uses.update(expression.operands)
        temporaries: list[tuple[str, str]] = []
        spelling: dict[Expression, str] = {}
        unnamed = 0
        for expression in filter(uses.__getitem__, self._made.values()):
            text = expression.text.format(*map(spelling.__getitem__, expression.operands))
            is_short = len(text) <= _LONGEST_NESTED_EXPRESSION
            if not expression.name and uses[expression] == 1 and is_short:
                spelling[expression] = f"({text})" if expression.infix else text
                continue
            spelling[expression] = expression.name or f"t{unnamed}"
            unnamed += not expression.name
            temporaries.append((spelling[expression], text))
        return Body(temporaries, [spelling[result] for result in results])
