"""The figures that the paper prints."""

import json
from pathlib import Path
from typing import Any

CPUS = ("westmere", "haswell")
MEDIAN_ERROR = 0.015
MEMORY_SAVED, TIME_SAVED = 0.153, 0.067


def costs_and_chains(cpu: str, degree: int) -> Any:
    """Tables 1 and 2."""
    return _figures("figures.json", cpu, degree)


def table2_row(cpu: str, degree: int, model: str) -> Any:
    rows = costs_and_chains(cpu, degree)["table2"]
    return next(row for row in rows if model.upper() in row["models"])


def search_effort(cpu: str, degree: int) -> Any:
    """Table 3."""
    return _figures("search_figures.json", cpu, degree)


def _figures(name: str, cpu: str, degree: int) -> Any:
    return json.loads(Path(__file__).with_name(name).read_text())["cpus"][cpu][str(degree)]
