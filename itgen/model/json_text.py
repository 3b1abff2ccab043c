"""JSON as editors save it, and as people like to read it."""

import codecs
import json
import math
from collections import Counter
from typing import Any

import msgspec

from itgen.wording import quote

MAX_DEPTH = 32
_MAX_DIGITS = 18
_LINE_WIDTH = 120
TOO_DEEP = f"it nests more than {MAX_DEPTH} deep"


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Raises ValueError otherwise."""
    encoding = json.detect_encoding(data)
    try:
        return codecs.decode(data, encoding)
    except UnicodeDecodeError as error:
        name = encoding.removesuffix("-sig").upper()
        raise ValueError(f"byte {error.start} is not {name} text") from None


def from_json(text: str) -> Any:
    """Raises ValueError, with the cause, for all but plain JSON of finite numbers."""
    if not text.strip():
        raise ValueError("it is empty")
    try:
        value = json.loads(
            text,
            object_pairs_hook=_object,
            parse_int=_integer,
            parse_float=_finite,
            parse_constant=_finite,
        )
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()):
            raise ValueError("it is cut short") from None
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise ValueError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({cause})"
        ) from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    check_values(value)
    return value


def to_json(value: object) -> str:
    """Indented JSON in which whatever fits on one line stays on one line."""
    return _lay_out(msgspec.to_builtins(value), indent="", used=_LINE_WIDTH) + "\n"


def _lay_out(value: Any, indent: str, used: int) -> str:
    flat = json.dumps(value, allow_nan=False)
    if not value or not isinstance(value, dict | list | tuple) or used + len(flat) < _LINE_WIDTH:
        return flat
    inner = indent + "  "
    if isinstance(value, dict):
        heads, items = [f"{inner}{json.dumps(key)}: " for key in value], list(value.values())
    elif all(isinstance(item, int | float) for item in value):
        return flat
    else:
        heads, items = [inner] * len(value), list(value)
    lines = (
        head + _lay_out(item, inner, len(head)) for head, item in zip(heads, items, strict=True)
    )
    return flat[0] + "\n" + ",\n".join(lines) + "\n" + indent + flat[-1]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quote(key)} appears twice in one object")
    return mapping


def _integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise ValueError(f"the number {quote(digits)} is too large")
    return int(digits)


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"{quote(digits)} is not a finite number")
    return number


def check_values(document: Any) -> None:
    """Raises ValueError for what nests too deep, or could not be shown or saved again."""
    level = [document]
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict):
                below += [*value, *value.values()]
            elif isinstance(value, list):
                below += value
            elif isinstance(value, int) and abs(value) >= 10**_MAX_DIGITS:
                raise ValueError("a number is too large")
            elif isinstance(value, str) and value.encode(errors="replace").decode() != value:
                raise ValueError(f"{quote(value)} holds half of a surrogate pair")
        if not below:
            return
        level = below
    raise ValueError(TOO_DEEP)
