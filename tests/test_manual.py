"""The README's commands and program work as printed, and the manual's links lead somewhere."""

import os
import re
import subprocess
import sysconfig

import pytest
from support import ROOT, require_tool

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_commands_and_program(tmp_path):
    require_tool("cc")
    commands = re.findall(r"^\$ (itgen .*)", README, re.MULTILINE)
    assert [command.split()[1] for command in commands] == ["profile", "search", "emit-c"]
    # All eight fields would take minutes, and the search needs only this one.
    commands[0] += " --field 283 --quick"
    (tmp_path / "main.c").write_text(re.search(r"```c\n(.*?)```", README, re.DOTALL)[1])
    commands += [re.search(r"build with `(.*?)`", README)[1], "itgen verify", "./a.out"]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", "\n".join(commands)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("a * 1/a = 1\n")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\(((?!https?:)[^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []
