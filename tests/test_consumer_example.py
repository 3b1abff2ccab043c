"""The example project builds without itgen, and its recipes catch and mend a stale file."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, require_tool

ITGEN = Path(sys.executable).with_name("itgen")
# The S-box's value is the example in FIPS 197.
OUTPUT = "S-box(53) = ed\nRecovered 0123456789abcdef fedcba9876543210\n"


def run(*command, fails=False):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout


def make():
    return [require_tool("make"), f"ITGEN={ITGEN}"], []


def cmake():
    run(require_tool("cmake"), "-B", "build", f"-DITGEN={ITGEN}")
    return ["cmake", "--build", "build"], ["--target"]


@pytest.mark.parametrize("configure", [make, cmake])
def test_a_recipe(configure, tmp_path, monkeypatch):
    require_tool("cc")
    project = tmp_path / "a project"
    shutil.copytree(ROOT / "examples/consumer", project, ignore=shutil.ignore_patterns("build"))
    monkeypatch.chdir(project)
    build, target = configure()
    run(*build)
    assert run("build/demo") == OUTPUT

    Path("src/gen/aes.c").write_text(Path("src/gen/aes.h").read_text())
    assert "aes.c is stale" in run(*build, *target, "regen-check", fails=True)
    run(*build, *target, "regen")
    run(*build)
    assert run("build/demo") == OUTPUT
