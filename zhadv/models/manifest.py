"""A model folder's `model.json`, and replacing a folder without losing anything."""

import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.core.files import content_hash, read_json, replacing, write_json
from zhadv.core.version import VERSION

MANIFEST = "model.json"
FORMAT = "zhadv-model"
#: What a plain model is stored as, so that older releases still read it.
PLAIN_VERSION = 1
#: Version 2 adds the reader, window guard and sound features of a hardened model.
FORMAT_VERSION = 2


def damaged(folder: Path, cause: object) -> ZhadvError:
    return ZhadvError(f"The model in {folder} is damaged: {cause}. Copy or train it again.")


def _read(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise ZhadvError(f"There is no model folder {folder}.")
    try:
        manifest = read_json(folder / MANIFEST)
    except FileNotFoundError:
        manifest = None
    except ValueError as error:
        raise damaged(folder, f"{MANIFEST} is not JSON ({error})") from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        hint = f" Give a Hugging Face model as hf:{folder}." * (folder / "config.json").exists()
        raise ZhadvError(f"{folder} is not a model that zhadv trained.{hint}")
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ZhadvError(
            f"The model in {folder} has format version {version}, and zhadv {VERSION} reads up "
            f"to {FORMAT_VERSION}. Upgrade zhadv."
        )
    if version not in (PLAIN_VERSION, FORMAT_VERSION) or not isinstance(
        manifest.get("files"), dict
    ):
        raise damaged(folder, f"{MANIFEST} lacks its format version or its list of files")
    return manifest


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest, once every file is found to be as it was written."""
    manifest = _read(folder)
    present = {path.name: path for path in folder.iterdir()}
    for name, digest in manifest["files"].items():
        if name not in present:
            raise damaged(folder, f"{name} is missing")
        if content_hash(present[name]) != digest:
            raise damaged(folder, f"{name} has changed since it was saved")
    return manifest


def check_destination(folder: Path) -> None:
    """Raise unless a model can be saved at `folder` at no cost but an older model."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        try:
            ours = {MANIFEST, *_read(folder)["files"]}
        except ZhadvError:
            raise ZhadvError(
                f"{folder} exists and is not a model that this zhadv can replace. "
                "Choose a new or empty folder."
            ) from None
        if others := sorted({path.name for path in folder.iterdir()} - ours):
            raise ZhadvError(
                f"{folder} holds {others[0]}, which is no part of its model and would be lost. "
                "Move it, or choose another folder."
            )
    check_writable(folder)


def write_folder(
    folder: Path, fields: dict[str, Any], write: Callable[[Path], None], version: int
) -> None:
    """Save what `write` puts in a folder. An older model stays until the new one is whole."""
    check_destination(folder)
    with replacing_folder(folder) as draft:
        write(draft)
        files = {path.name: content_hash(path) for path in sorted(draft.iterdir())}
        header = {"format": FORMAT, "format_version": version, "zhadv": VERSION}
        write_json(draft / MANIFEST, header | fields | {"files": files}, indent=2)


def check_writable(folder: Path) -> None:
    """Raise unless `replacing_folder` can put a new folder at `folder`."""
    if folder.exists() and folder.samefile(Path.cwd()):
        raise ZhadvError("The output cannot replace the current folder. Name a folder inside it.")
    parent = next(path for path in folder.resolve().parents if path.exists())
    try:
        tempfile.TemporaryDirectory(dir=parent).cleanup()
    except OSError as error:
        raise ZhadvError(f"Cannot write {folder}: {error.strerror}.") from error


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. On success it takes the place of `folder` and all that this holds."""
    folder = folder.resolve()
    older = folder.with_name(f"{folder.name}.{uuid.uuid4().hex[:8]}.old")
    try:
        with replacing(folder) as draft:
            draft.mkdir()
            yield draft
            if folder.exists():
                folder.rename(older)
    except BaseException:
        if older.exists() and not folder.exists():
            older.rename(folder)
        raise
    shutil.rmtree(older, ignore_errors=True)


def kind_of_model(folder: Path | None) -> str | None:
    """What `--model` would train again, if `folder` holds a model that zhadv trained."""
    if folder is None or not (folder / MANIFEST).is_file():
        return None
    return read_json(folder / MANIFEST).get("settings", {}).get("model")
