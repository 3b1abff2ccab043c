"""Small pieces of messages."""

_QUOTE_LENGTH = 60


def quote(text: str) -> str:
    """A user's text, safe to show: short, on one line, and with no control character."""
    return repr(text if len(text) <= _QUOTE_LENGTH else text[: _QUOTE_LENGTH - 3] + "...")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
