"""Reading and writing itgen's files."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from itgen.errors import InputError

Document = TypeVar("Document")


def load(path: Path, kind: type[Document], *, newest_format: int, remedy: str) -> Document:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: {error}; {remedy}") from error


def to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), indent=2) + "\n"


def write_atomically(contents: Mapping[Path, str | bytes]) -> None:
    for path, content in contents.items():
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
