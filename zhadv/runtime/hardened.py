"""What a hardened model's folder holds beside the model."""

from pathlib import Path

from zhadv.core.components import Defence
from zhadv.core.files import read_json
from zhadv.runtime.reader import READER, Reader
from zhadv.runtime.window_guard import WindowGuard

#: Where a hardened model keeps the restorer that reads texts before it does.
RESTORER = "restore"
#: How a model with guarded labels resists padding.
GUARD = "windows.json"


def load_restorer(folder: Path) -> Defence | None:
    """The restorer in `folder`, if there is such a folder."""
    if not folder.exists():
        return None
    from zhadv.runtime.restorer import StoredRestorer

    return StoredRestorer.load(folder)


def load_reader(folder: Path) -> Defence | None:
    """What reads texts for the model in `folder`. In format version 1 it is the bare restorer."""
    restorer = load_restorer(folder / RESTORER)
    return Reader.load(folder, restorer) if (folder / READER).exists() else restorer


def load_guard(folder: Path) -> WindowGuard | None:
    return WindowGuard(**read_json(folder / GUARD)) if (folder / GUARD).exists() else None
