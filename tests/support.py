"""Helpers that several folders of tests share."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def missing(what):
    """Skip for something that this machine lacks. CI must lack nothing."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def require_tool(name):
    """The path of a program that the test needs."""
    return shutil.which(name) or missing(name)
