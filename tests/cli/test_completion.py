import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from support import require_tool

from itgen.cli.main import cli as group


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("reg", ["regen"]),
        ("regen --ch", ["--check"]),
        ("search --field b-2", ["B-233", "B-283"]),
        ("profile --field gh", ["ghash"]),
        ("poly show polyv", ["polyval"]),
        ("bench --profile has", ["haswell"]),
        ("tune --profile ./my", ["file"]),
        ("emit-c --backend avx2,po", ["avx2,portable"]),
    ],
)
def test_what_is_offered(line, offered):
    *words, last = line.split()
    items = ShellComplete(group, {}, "itgen", "").get_completions(words, last)
    assert [item.value if item.type == "plain" else item.type for item in items] == offered


def test_the_line_in_the_help_works_in_bash(cli):
    [setup] = [line for line in cli("--help").out.splitlines() if "bash_source" in line]
    press_tab = "COMP_WORDS=(itgen search --field gh); COMP_CWORD=3; _itgen_completion itgen"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(
        [require_tool("bash"), "-c", f'{setup}\n{press_tab}; echo "${{COMPREPLY[@]}}"'],
        env=os.environ | {"PATH": path},
    )
    assert output == b"ghash\n"
