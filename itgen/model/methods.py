"""The ways to apply a linear map.

Each knows its `size_bytes`, whether it is `constant_time`, and the CPU `features` that it needs.
"""

import re

from itgen.errors import InputError
from itgen.model.backends import Backend
from itgen.model.matrices import Gfni, Masked
from itgen.model.table import LAYOUTS, Table

Method = Table | Masked | Gfni

MATRIX_METHODS = (Masked(), Gfni())


def runs_on(method: Method, backend: Backend) -> bool:
    return set(method.features) <= set(backend.features)


def method_named(name: str) -> Method:
    """The method whose `name` this is."""
    for method in MATRIX_METHODS:
        if name == method.name:
            return method
    for layout in LAYOUTS:
        if match := re.fullmatch(layout + "([0-9]{1,2})", name):
            return Table(int(match[1]), layout)
    raise InputError(f"{name[:40]!r} is no method")
