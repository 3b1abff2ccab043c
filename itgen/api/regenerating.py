"""Brings the files that a manifest lists up to date, or only compares them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from itgen.api.output import check_c_folder
from itgen.api.targets import blaming, load_targets
from itgen.codegen.emit import is_generated
from itgen.errors import InputError
from itgen.model.writing import write_with_folders
from itgen.observer import SILENT, Observer
from itgen.report.differences import short_diff

MANIFEST_NAME = "itgen.toml"

State = Literal["current", "crlf", "stale", "foreign", "missing"]


@dataclass(frozen=True)
class ListedFile:
    """A file as it was found. `crlf` is current but for its line ends; `foreign` is not itgen's."""

    path: Path
    state: State
    diff: str = ""

    @property
    def ok(self) -> bool:
        return self.state in ("current", "crlf")


def regenerate(
    manifest: str | Path = MANIFEST_NAME,
    *,
    check: bool = False,
    force: bool = False,
    observer: Observer = SILENT,
) -> list[ListedFile]:
    """Rewrite every file that is not `current`, or none if any fails. With `check`, write nothing.

    `manifest` may be the folder that holds itgen.toml. Nothing is compiled or timed.
    """
    manifest = Path(manifest, MANIFEST_NAME) if os.path.isdir(manifest) else Path(manifest)
    listed: list[ListedFile] = []
    changes: dict[Path, str] = {}
    for target in load_targets(manifest):
        with blaming(manifest, target.number):
            sources = target.render(observer).files
            found = [_compare(path, sources[path.name]) for path in target.paths]
            listed += found
            changed = [each.path for each in found if each.state != "current"]
            if changed and not check:
                overwrite = force or target.force
                check_c_folder(target.folder, target.field, prefix=target.prefix, force=overwrite)
                changes |= {path: sources[path.name] for path in changed}
    write_with_folders(changes)
    if any(each.state == "crlf" for each in listed):
        observer.notice(
            "some files differed only by CRLF line ends, which --check accepts and regen undoes: "
            "mark them `eol=lf` in .gitattributes"
        )
    return listed


def _compare(path: Path, wanted: str) -> ListedFile:
    if not os.path.isfile(path):
        return ListedFile(path, "missing")
    try:
        held = path.read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; mend or remove it") from None
    if held == wanted:
        return ListedFile(path, "current")
    if (held := held.replace("\r\n", "\n")) == wanted:
        return ListedFile(path, "crlf")
    return ListedFile(path, "stale" if is_generated(held) else "foreign", short_diff(held, wanted))
