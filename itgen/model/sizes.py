"""Amounts of memory, as people write and read them."""

import re
from fractions import Fraction

from itgen.errors import InputError
from itgen.wording import quote

MAX_SIZE = 1 << 40

_UNITS = {"": 1, "b": 1, "byte": 1, "bytes": 1} | {
    f"{letter}{suffix}": base**power
    for power, letter in enumerate("kmg", start=1)
    for suffix, base in (("ib", 1024), ("b", 1000))
}
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20}) ?([a-z]{0,5})")


def parse_size(size: str | int) -> int | None:
    """The bytes in a size such as `4096`, `1.5MiB` or `1MB`, rounded down; None for `unlimited`."""
    text = " ".join(str(size).lower().split())
    if text == "unlimited":
        return None
    match = _SIZE.fullmatch(text)
    if match and match[2] in ("k", "m", "g"):
        amount = match[1] + match[2].upper()
        raise InputError(
            f"the size {quote(str(size))} is ambiguous: "
            f"write {amount}iB for powers of 1024, or {amount}B for powers of 1000"
        )
    if not match or match[2] not in _UNITS:
        raise InputError(
            f"cannot read the size {quote(str(size))}: "
            "write it like 0, 4096, 64KiB, 1.5MiB, 1MB or unlimited"
        )
    number, unit = Fraction(match[1]), _UNITS[match[2]]
    if unit == 1 and "." in match[1]:
        raise InputError(f"the size {quote(str(size))} needs a unit, as in {match[1]}MiB")
    if number * unit > MAX_SIZE:
        raise InputError(f"the size {quote(str(size))} is over 1024 GiB: write unlimited")
    return int(number * unit)


def format_size(size: int) -> str:
    """A size for reading, to four digits."""
    for unit, name in ((1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")):
        if size >= unit:
            return f"{size / unit:.4g} {name}"
    return f"{size} B"
