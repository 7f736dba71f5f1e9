"""The package version, and hashes that change with the code even when the version does not."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

VERSION = "0.1.0"

PACKAGE = Path(__file__).parents[1]
# These packages only parse options and draw results, so no cache depends on them.
PRESENTATION = ("cli", "reporting")
# A larger file, such as a plugin's model, counts by its size, to keep start-up quick.
MAX_HASHED_BYTES = 1 << 20


@cache
def code_version() -> str:
    """A hash of the code that computes results. It changes with an update that keeps `VERSION`."""
    return code_hash(path for path in _children(PACKAGE) if path.name not in PRESENTATION)


def code_hash(paths: Iterable[Path]) -> str:
    """A hash of source files and folders. It is the same wherever they are installed."""
    digest = hashlib.sha256()
    for file in _files(paths):
        size = file.stat().st_size
        content = file.read_bytes() if size <= MAX_HASHED_BYTES else str(size).encode()
        if b"\r" in content:  # git may check files out with Windows line ends
            content = content.replace(b"\r\n", b"\n")
        digest.update(f"{file.name!a} {len(content)} ".encode() + content)
    return digest.hexdigest()


def library_versions(names: Iterable[str]) -> dict[str, str | None]:
    """The version of each distribution, or None if it is not installed. None is imported."""
    from importlib.metadata import distributions

    return {name: next((d.version for d in distributions(name=name)), None) for name in names}


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_file():
            yield path
        elif path.is_dir():
            yield from _files(_children(path))


def _children(folder: Path) -> list[Path]:
    kept = (p for p in folder.iterdir() if p.name != "__pycache__" and not p.name.startswith("."))
    return sorted(kept, key=lambda path: path.name)
