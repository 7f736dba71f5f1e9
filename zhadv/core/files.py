"""Where zhadv keeps things, and writing that never leaves half a file."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zhadv.core.errors import ZhadvError

PathLike = str | os.PathLike[str]


def home() -> Path:
    """The folder of dictionaries and caches."""
    from platformdirs import user_data_path

    return Path(os.environ.get("ZHADV_HOME") or user_data_path("zhadv", appauthor=False))


def refuse_to_overwrite(
    output: Path, inputs: Iterable[PathLike | None], *, in_folders: bool = True
) -> None:
    """Refuse an output that is an input or, with `in_folders`, a file inside an input folder."""
    if not output.exists():
        return
    holders = output.resolve().parents if in_folders and output.is_file() else ()
    for source in (Path(name) for name in inputs if name and Path(name).exists()):
        if output.samefile(source):
            raise ZhadvError(f"{output} is also an input. Choose another name for the output.")
        if source.resolve() in holders:
            raise ZhadvError(f"{output} is a part of the input {source}. Choose another name.")


def is_stream(path: Path) -> bool:
    """Whether `path` is written into, not replaced: a FIFO, a device, or standard output."""
    if not path.exists():
        return False
    for descriptor in (1, 2):  # /dev/stdout leads to a plain file when the shell redirects it
        with suppress(OSError):
            if path.is_symlink() and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return not (path.is_file() or path.is_dir())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a private path to write a file or folder at; it takes `path`'s place on success.

    A symlink is followed, a stream is written into, and permissions stay as they were. A folder
    replaces only an empty or missing one.
    """
    if is_stream(path):
        with TemporaryDirectory() as private:
            yield (draft := Path(private, path.name))
            with draft.open("rb") as source, path.open("ab") as stream:
                shutil.copyfileobj(source, stream)
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    # Taken now, since the caller may move an older folder out of the way.
    older = {p.relative_to(target): p.stat() for p in [*target.glob("*"), target] if p.exists()}
    with TemporaryDirectory(".partial", f"{target.name[:50]}.", target.parent) as private:
        yield (draft := Path(private, target.name))
        for name, status in older.items():
            _copy_permissions(status, draft / name)
        draft.replace(target)


def move_into_place(finished: Path, path: Path) -> None:
    """Move the file `finished` to `path`, as `replacing` does. A failure keeps the file."""
    with replacing(path) as draft:
        try:
            draft.hardlink_to(finished)
        except OSError:  # another file system, or one without hard links
            shutil.copyfile(finished, draft)
    finished.unlink()


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    if not path.exists() or path.is_dir() != stat.S_ISDIR(status.st_mode):
        return
    if hasattr(os, "chown"):
        for owner in (status.st_uid, -1):  # only root may change the owner; others set the group
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(stat.S_IMODE(status.st_mode))


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse to start while another command writes `path`. The lock ends with its process."""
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
