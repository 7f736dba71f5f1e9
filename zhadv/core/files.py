"""Where zhadv keeps things, and writing that never leaves half a file."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError

PathLike = str | os.PathLike[str]


def home() -> Path:
    """The folder of dictionaries and caches."""
    from platformdirs import user_data_path

    return Path(os.environ.get("ZHADV_HOME") or user_data_path("zhadv", appauthor=False))


def refuse_to_overwrite(output: Path, inputs: Iterable[PathLike | None]) -> None:
    for source in inputs:
        if source and output.exists() and Path(source).exists() and output.samefile(source):
            raise ZhadvError(f"{output} is also an input. Choose another name for the output.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a sibling path to write a file or folder at; it takes `path`'s place on success.

    A folder replaces only an empty or missing one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse to start while another command writes `path`. The lock dies with its process."""
    from filelock import FileLock, Timeout

    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:20]
    lock = FileLock(home() / "locks" / name)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        raise ZhadvError(f"Another zhadv command is writing {path}.") from None
    with held:
        yield


def content_hash(path: Path) -> str:
    """SHA-256 of a file, or of a folder's files and their names."""
    if not path.is_dir():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256()
    for child in sorted(path.iterdir()):
        digest.update(os.fsencode(child.name) + content_hash(child).encode())
    return digest.hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=os.fspath)
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
