"""Finds the module of an algorithm or an op by its name, so that adding one is adding a file."""

from collections.abc import Callable
from importlib import import_module

from itgen.codegen.parts import Part


def part_maker(package: str, name: str) -> Callable[..., Part]:
    """The function `part` of itgen/codegen/PACKAGE/NAME.py."""
    module = import_module(f"itgen.codegen.{package}.{name.replace('-', '_')}")
    maker: Callable[..., Part] = module.part
    return maker
