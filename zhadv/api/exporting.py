"""Turns a model, a restorer or a matcher into a folder that pip installs."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.source import Source
from zhadv.data.dataset import open_dataset
from zhadv.exporting import package
from zhadv.exporting.checking import built_in_texts, largest_difference
from zhadv.exporting.contents import Contents
from zhadv.exporting.models import model_contents
from zhadv.exporting.restorers import matcher_contents, restorer_contents
from zhadv.models.manifest import MANIFEST, replacing_folder
from zhadv.runtime import matcher, storage
from zhadv.runtime.restorer import StoredRestorer

logger = logging.getLogger("zhadv")

Exportable = PathLike | StoredRestorer | matcher.Matcher


@dataclass(frozen=True)
class Exported:
    """A package that has been written, and how it compared with the original."""

    name: str
    folder: Path
    #: What it holds, such as "a hardened textcnn model".
    summary: str
    requirements: list[str]
    #: Of the folder, without its requirements.
    size_in_bytes: int
    checked_texts: int
    #: Between any score of the package and the original's.
    largest_difference: float


def export(
    model: Exportable,
    name: str,
    out: PathLike,
    *,
    version: str = "1.0.0",
    check: Source | None = None,
) -> Exported:
    """Write a package that answers as `model` does, and needs neither zhadv nor torch.

    The package is run and compared with the original first. If it differs, `out` stays as it was.

    Args:
        model: The folder of a trained or hardened model, or a restorer or a matcher, saved or not.
        name: The name that pip installs and Python imports.
        out: A new or empty folder, or one that holds an earlier export.
        version: The package's version.
        check: Texts to compare the answers on, beside the built-in ones. They are not stored.

    Example:
        export("hardened", "sms_filter", "dist")  # pip install ./dist; sms_filter.predict(texts)
    """
    out = Path(out)
    package.check_name(name, version)
    if isinstance(model, str | os.PathLike) and out.resolve().is_relative_to(Path(model).resolve()):
        raise ZhadvError(f"{out} is a part of the input {model}. Choose another folder.")
    package.check_destination(out)
    texts = built_in_texts()
    if check is not None:
        texts += [row.text for row in open_dataset(check, labelled=False).rows()]
    contents = _contents(model)
    texts += contents.probes
    logger.info("Exporting %s, and checking it on %d texts.", contents.summary, len(texts))
    with replacing_folder(out) as draft:
        package.write_package(draft, name, version, contents)
        undeclared = package.undeclared_libraries(contents)
        difference = largest_difference(draft / name, contents, texts, undeclared)
        package.check_destination(out)  # a file may have been put there meanwhile
    needs, size = package.requirements(contents), package.size_in_bytes(out)
    return Exported(name, out, contents.summary, needs, size, len(texts), difference)


def _contents(model: Exportable) -> Contents:
    if isinstance(model, StoredRestorer):
        return restorer_contents(model)
    if isinstance(model, matcher.Matcher):
        return matcher_contents(model)
    if isinstance(model, str | os.PathLike):
        folder = Path(model)
        if (folder / MANIFEST).exists():
            return model_contents(folder)
        if (folder / matcher.DESCRIPTION).exists():
            return matcher_contents(matcher.Matcher.load(folder))
        if (folder / storage.DESCRIPTION).exists():
            return restorer_contents(StoredRestorer.load(folder))
        what = f"{model}, which " + ("holds none" if folder.is_dir() else "is not a folder")
    else:
        what = f"a {type(model).__name__}"
    raise ZhadvError(
        "Export carries the folder of a model that zhadv trained or hardened, a restorer or a "
        f"matcher. It cannot carry {what}."
    )
