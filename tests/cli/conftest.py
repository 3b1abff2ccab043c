import json
import shlex
from dataclasses import dataclass

import pytest

from itgen.cli.main import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every command runs in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ITGEN_DEBUG", "1")
    return tmp_path


@pytest.fixture
def cli(capsys):
    def call(line, status=0):
        outcome = Outcome(run(shlex.split(line)), *capsys.readouterr())
        assert outcome.status == status, outcome
        return outcome

    return call


@pytest.fixture
def refused(cli, folder):
    """Runs a command that must exit with 2, say why in a line or two, and write nothing."""

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    def call(line):
        before = snapshot()
        outcome = cli(line, status=2)
        lines = [line for line in outcome.err.splitlines() if not line.startswith("note:")]
        assert (outcome.out, snapshot()) == ("", before)
        assert 1 <= len(lines) <= 2
        return outcome.err

    return call
