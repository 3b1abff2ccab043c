"""The profiles that ship with itgen."""

import os
from difflib import get_close_matches
from pathlib import Path

from itgen.errors import InputError
from itgen.model.profile import Profile, load_profile
from itgen.resources import resource_folder
from itgen.wording import quote


def bundled_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(resource_folder("profiles").glob("*.json"))}


def find_profile(name: str | Path, folder: Path = Path()) -> Profile:
    """A bundled profile by its name, or else a file in the folder. A `Path` is always a file."""
    if isinstance(name, str):
        bundled = bundled_profiles()
        if name.lower() in bundled:
            return load_profile(bundled[name.lower()])
        if not os.path.lexists(folder / name) and not {".", os.sep} & set(name):
            near = get_close_matches(name[:64].lower(), bundled, n=1)
            raise InputError(
                f"there is no profile named {quote(name)}"
                + (f": did you mean {near[0]}?" if near else ".")
                + f"\nGive a file, or one of {', '.join(bundled)}."
            )
    return load_profile(folder / name)
