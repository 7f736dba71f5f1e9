"""What `harden` added to a model folder, told from its files alone."""

from pathlib import Path

from zhadv.core.files import read_json
from zhadv.models.manifest import MANIFEST
from zhadv.plugins.victims.folder import DEFENCE, GUARD, RESTORER
from zhadv.runtime.reader import READER

_FILES = {"restore": RESTORER, "normalize": READER, "defence": DEFENCE}


def hardened_parts(folder: Path | None) -> list[str] | None:
    """The defences in a model's `folder`, or None if it holds no model that zhadv trained.

    Example: `["restore", "normalize"]` for a hardened model, and `[]` for a plain one. Each class
    that is guarded against padding adds a part such as "padding:spam".
    """
    if folder is None or not (folder / MANIFEST).is_file():
        return None
    parts = [part for part, file in _FILES.items() if (folder / file).exists()]
    guarded = read_json(folder / GUARD)["guarded"] if (folder / GUARD).exists() else ()
    return [*parts, *(f"padding:{label}" for label in guarded)]
