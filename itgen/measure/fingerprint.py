"""Tells whether cached costs describe the C that itgen now makes."""

import hashlib
from functools import cache
from pathlib import Path

from itgen.resources import resource_folder

_PACKAGE = Path(__file__).resolve().parent.parent


@cache
def kernel_fingerprint() -> str:
    """A digest of all that the kernels' text is made from.

    Making the text itself would take longer than a whole search.
    """
    digest = hashlib.sha256()
    for folder, pattern in ((resource_folder("templates"), "*.j2"), (_PACKAGE / "codegen", "*.py")):
        for path in sorted(folder.rglob(pattern)):
            if path.relative_to(folder).parts[0] != "verify":
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
