"""A matcher on disk: a versioned JSON file, a safetensors file and a restorer."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load, save

from zhadv.core.errors import ZhadvError
from zhadv.core.files import content_hash, read_json, write_json
from zhadv.runtime.matching.readings import DistantReadings

FORMAT = "zhadv-matcher"
FORMAT_VERSION = 1
DESCRIPTION = "matcher.json"
TABLES = "matcher.safetensors"
RESTORER = "restore"


def check_destination(folder: Path) -> None:
    """A hardened model's folder has a restorer of its own, which saving would replace."""
    is_free = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not (is_free or (folder / DESCRIPTION).exists()):
        raise ZhadvError(f"{folder} holds something other than a matcher. Choose another name.")


def write_matcher(folder: Path, distant: DistantReadings, settings: dict[str, Any]) -> None:
    """All but the restorer. `settings` is plain JSON."""
    (folder / TABLES).write_bytes(
        save({"characters": distant.characters, "sounds": distant.sounds})
    )
    # Written last, and with the tables' hash, so that half a matcher never loads.
    description = {"format": FORMAT, "format_version": FORMAT_VERSION}
    description |= {"sha256": content_hash(folder / TABLES), "abbreviated": distant.abbreviated}
    write_json(folder / DESCRIPTION, description | {"settings": settings})


def read_matcher(folder: Path) -> tuple[DistantReadings, dict[str, Any]]:
    """What `write_matcher` was given."""
    try:
        values = read_json(folder / DESCRIPTION)
        if (values["format"], version := values["format_version"]) != (FORMAT, FORMAT_VERSION):
            raise ZhadvError(
                f"The matcher in {folder} has format version {version}, and this zhadv reads "
                f"{FORMAT_VERSION}. Upgrade zhadv, or make the matcher again."
            )
        if content_hash(folder / TABLES) != values["sha256"]:
            raise ValueError(f"{TABLES} has changed since it was saved")
        tables = load((folder / TABLES).read_bytes())
        distant = DistantReadings(tables["characters"], tables["sounds"], values["abbreviated"])
        return distant, dict(values["settings"])
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ZhadvError(f"{folder} holds no whole matcher: {error}") from error
