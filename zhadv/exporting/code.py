"""Copies zhadv's runtime into a package, under that package's name."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from zhadv.core.version import PACKAGE

_IMPORT = re.compile(r"^(\s*from )zhadv(?=\.)", re.MULTILINE)


def copy_runtime(package: Path) -> None:
    """Only the name in each import changes, so two packages never share a module."""
    for source in runtime_files():
        copy = package / source.relative_to(PACKAGE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = _IMPORT.sub(rf"\g<1>{package.name}", source.read_text("utf-8"))
        copy.write_text(text, "utf-8", newline="\n")


def runtime_files() -> set[Path]:
    """All of `zhadv.runtime`, and the modules of `zhadv.core` that it imports."""
    waiting = [path for kind in ("py", "txt") for path in PACKAGE.glob(f"runtime/**/*.{kind}")]
    found = {PACKAGE / "core" / "__init__.py"}
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _imported(path) if path.suffix == ".py" else ()
    return found


def _imported(path: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("zhadv.core."):
            yield PACKAGE.parent.joinpath(*str(node.module).split(".")).with_suffix(".py")
