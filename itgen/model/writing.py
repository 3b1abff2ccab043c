"""Writes files so that each is either as it was or whole."""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from itgen.errors import InputError, RunError


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a path that `write_atomically` could not write."""
    target = Path(os.path.realpath(path))
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        mode = None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another path") from None
    if mode is not None and stat.S_ISDIR(mode):
        raise InputError(f"cannot write {path}: it is a folder; name a file in it")
    if mode is not None and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only; choose another path")
    if _is_stream(path):
        return
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}; make it first")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: its folder is read-only; choose another path")


def is_open_as(path: Path, descriptor: int) -> bool:
    """Whether the path leads to this open file, as /dev/stdout leads to 1."""
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def write_atomically(contents: Mapping[Path, str | bytes]) -> None:
    """Write all of the files or, on any failure or interrupt, leave all as they were.

    A file that already holds its content is not touched. Links are followed, a replaced file
    keeps its permissions, and a device or a pipe is written in place.
    """
    encoded = {
        path: content.encode() if isinstance(content, str) else content
        for path, content in contents.items()
    }
    streams = [path for path in encoded if _is_stream(path)]
    changes: dict[Path, _Change] = {}
    try:
        for path, data in encoded.items():
            if path not in streams and (change := _Change.of(path)).before != data:
                changes[path] = change
                change.write_draft(data)
        for path in streams:
            _write_stream(path, encoded[path])
        for path in changes:
            changes[path].commit()
    except BaseException as error:
        for change in changes.values():
            change.undo()
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
            raise RunError(
                f"cannot write {path}: {error.strerror}. No file was changed; "
                "mend that or choose another path."
            ) from error
        raise


def write_with_folders(contents: Mapping[Path, str | bytes]) -> None:
    """As `write_atomically`, but makes the missing folders, and removes them again on failure."""
    made: list[Path] = []
    try:
        for folder in (folder for path in contents for folder in reversed(path.parents)):
            if not folder.is_dir():
                made.append(folder)
                _make_folder(folder)
        write_atomically(contents)
    except BaseException:
        for folder in reversed(made):
            with suppress(OSError):
                folder.rmdir()
        raise


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise RunError(f"cannot make {folder}: {error.strerror}; choose another folder") from error


@dataclass
class _Change:
    target: Path
    draft: Path
    before: bytes | None
    committing: bool = False

    @classmethod
    def of(cls, path: Path) -> "_Change":
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".itgen-{os.urandom(8).hex()}.tmp")
        try:
            return cls(target, draft, target.read_bytes())
        except FileNotFoundError:
            return cls(target, draft, None)

    def write_draft(self, data: bytes) -> None:
        with self.draft.open("xb") as draft:
            if self.before is not None:
                self.draft.chmod(stat.S_IMODE(self.target.stat().st_mode))
            draft.write(data)
            draft.flush()
            os.fsync(draft.fileno())

    def commit(self) -> None:
        self.committing = True
        self.draft.replace(self.target)

    def undo(self) -> None:
        with suppress(OSError):
            if self.committing and not self.draft.exists():
                if self.before is None:
                    self.target.unlink()
                else:
                    self.write_draft(self.before)
                    self.commit()
        with suppress(OSError):
            self.draft.unlink()


def _is_stream(path: Path) -> bool:
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or is_open_as(path, 1) or is_open_as(path, 2)


def _write_stream(path: Path, data: bytes) -> None:
    # Opening a redirected /dev/stdout again would write over what it already holds.
    descriptor = next((number for number in (1, 2) if is_open_as(path, number)), None)
    with open(descriptor or path, "wb", closefd=descriptor is None) as stream:
        stream.write(data)
