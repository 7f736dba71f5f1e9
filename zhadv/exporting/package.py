"""Lays out a package's folder, and decides where one may be written."""

import json
import keyword
import re
import sys
from pathlib import Path

import jinja2

from zhadv.core.errors import ZhadvError
from zhadv.core.files import read_json, write_json
from zhadv.core.version import VERSION
from zhadv.exporting.code import copy_runtime
from zhadv.exporting.contents import Contents
from zhadv.exporting.credits import credits_for
from zhadv.models.manifest import check_writable

#: Lists what export wrote, so that a later export replaces nothing else.
RECORD = "export.json"
# No package can have this name.
LICENCES = "licence-texts"
FORMAT = "zhadv-export"
FORMAT_VERSION = 1
#: The oldest version of each library that a package may need.
OLDEST = {
    "numpy": "2.0",
    "safetensors": "0.4",
    "regex": "2024.4",
    "rjieba": "0.2",
    "onnxruntime": "1.20",
    "tokenizers": "0.22",
}
# Its version is a date, which says nothing of its interface.
_DATED = ("regex",)
_ALWAYS_NEEDED = ("numpy", "safetensors", "regex")
# A package of such a name would replace a tool, or a library that it needs itself.
_TAKEN = {*OLDEST, "zhadv", "pip", "setuptools", "packaging", "google", "protobuf", "flatbuffers"}
# Both Python and pip accept these names.
_NAME = re.compile(r"[A-Za-z](\w{0,98}[A-Za-z0-9])?", re.ASCII)
_VERSION = re.compile(r"\d+(\.\d+)*((a|b|rc)\d+)?", re.ASCII)


def check_name(name: str, version: str) -> None:
    if not _NAME.fullmatch(name) or keyword.iskeyword(name):
        raise ZhadvError(
            f"--name {name!r} is not a name that Python can import and pip can install. Use Latin "
            "letters, digits and inner underscores, and start with a letter: sms_filter."
        )
    if name.lower() in _TAKEN or name.lower() in sys.stdlib_module_names:
        raise ZhadvError(f"--name {name} is taken by Python or by a library. Choose another.")
    if not _VERSION.fullmatch(version):
        raise ZhadvError(f"--version {version!r} is not a version such as 1.2.0 or 2.0rc1.")


def check_destination(folder: Path) -> None:
    """Raise unless a package can be written at `folder` at no cost but an older package."""
    if folder.exists():
        try:
            record = read_json(folder / RECORD)
            ours = {RECORD, *record["files"]} if record["format"] == FORMAT else set()
        except (OSError, ValueError, KeyError, TypeError):
            ours = set()
        others = [name for name in _files(folder) if name not in ours]
        if others or not folder.is_dir():
            what = f"holds {others[0]}, which" if others else "is a file, which"
            raise ZhadvError(
                f"{folder} {what} export did not write and would be lost. "
                "Choose a new or empty folder."
            )
    check_writable(folder)


def requirements(contents: Contents) -> list[str]:
    return [*map(requirement, (*_ALWAYS_NEEDED, *contents.libraries))]


def requirement(name: str) -> str:
    """A package may be installed years later, so it stays within one major version."""
    oldest = OLDEST[name]
    limit = "" if name in _DATED else f",<{int(oldest.partition('.')[0]) + 1}"
    return f"{name}>={oldest}{limit}"


def undeclared_libraries(contents: Contents) -> set[str]:
    return OLDEST.keys() - {*_ALWAYS_NEEDED, *contents.libraries}


def write_package(folder: Path, name: str, version: str, contents: Contents) -> None:
    """Fill the empty `folder` with all that pip needs."""
    package, credits = folder / name, credits_for(contents.has_dictionary_data)
    (package / "data").mkdir(parents=True)
    contents.write(package / "data")
    copy_runtime(package)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("zhadv.exporting"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # A label may hold any character, so it is written only as a literal of its file's language.
    templates.filters |= {"python": repr, "json": json.dumps}
    values: dict[str, object] = {"name": name, "version": version, "zhadv": VERSION}
    values |= {"contents": contents, "requirements": requirements(contents), "credits": credits}
    pages = {folder / page: page for page in ("pyproject.toml", "README.md", "NOTICE.md")}
    pages[package / "__init__.py"] = f"{contents.kind}.py"
    texts = {path: templates.get_template(f"{t}.jinja").render(values) for path, t in pages.items()}
    texts |= {folder / LICENCES / c.file_name: c.licence_text() for c in credits if c.file_name}
    for path, text in (texts | {package / "py.typed": ""}).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "zhadv": VERSION}
    write_json(folder / RECORD, header | {"files": _files(folder)}, indent=2)


def size_in_bytes(folder: Path) -> int:
    return sum((folder / name).stat().st_size for name in _files(folder))


def _files(folder: Path) -> list[str]:
    """Without the bytecode that importing a package leaves in it."""
    paths = (p for p in folder.rglob("*") if p.is_symlink() or not p.is_dir())
    kept = (p.relative_to(folder) for p in paths if p.parent.name != "__pycache__")
    return sorted(path.as_posix() for path in kept)
