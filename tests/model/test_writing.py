import errno
import os
import stat
from pathlib import Path

import pytest

from itgen.errors import InputError, RunError
from itgen.model.writing import check_writable, write_atomically


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def fail_on_call(monkeypatch, owner, name, number, error):
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise error
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_text_and_bytes_are_written_and_nothing_else(tmp_path):
    write_atomically({tmp_path / "a": "one\n", tmp_path / ("b" * 255): b"two"})
    assert contents(tmp_path) == {"a": "one\n", "b" * 255: "two"}


def test_permissions_follow_the_umask_or_the_old_file(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_text("old")
    old.chmod(0o600)
    umask = os.umask(0o027)
    try:
        write_atomically({old: "text", new: "text"})
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (old, new)] == [0o600, 0o640]


def test_an_unchanged_file_keeps_its_time(tmp_path):
    path = tmp_path / "same"
    path.write_text("text")
    os.utime(path, (1, 1))
    write_atomically({path: "text"})
    assert path.stat().st_mtime == 1


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_atomically({tmp_path / "link": "text"})
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "text"


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically({pipe: "text"})
        assert reader.read() == b"text"
    assert pipe.is_fifo()


def test_redirected_standard_output_is_added_to(capfd):
    os.write(1, b"before ")
    write_atomically({Path("/dev/stdout"): "after"})
    assert capfd.readouterr().out == "before after"


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "replace")])
@pytest.mark.parametrize("call", [1, 2, 3])
@pytest.mark.parametrize(
    ("error", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), RunError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_at_any_stage_changes_nothing(
    tmp_path, monkeypatch, owner, name, call, error, raised
):
    (tmp_path / "a").write_text("old a")
    (tmp_path / "c").write_text("old c")
    fail_on_call(monkeypatch, owner, name, call, error)
    with pytest.raises(raised):
        write_atomically({tmp_path / each: "new" for each in "abc"})
    assert contents(tmp_path) == {"a": "old a", "c": "old c"}


def test_a_failure_names_the_file(tmp_path):
    with pytest.raises(RunError, match="missing/b: No such file"):
        write_atomically({tmp_path / "a": "", tmp_path / "missing/b": ""})
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "cause"),
    [(".", "is a folder"), ("no/x", "no folder"), ("file/x", "Not a dir"), ("x" * 300, "too long")],
)
def test_hopeless_paths_are_refused_in_advance(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)
