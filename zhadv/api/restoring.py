"""Undoes the disguises in a dataset's rows."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypedDict, cast

from zhadv.core.chunks import by_characters
from zhadv.core.edits import apply_edits
from zhadv.core.files import PathLike, refuse_to_overwrite
from zhadv.core.progress import progress
from zhadv.core.record import EditRecord
from zhadv.core.rows import Label
from zhadv.core.settings import EditLimits
from zhadv.core.source import DataFile, Source
from zhadv.data.dataset import Dataset, open_dataset
from zhadv.data.output import write_records
from zhadv.data.pairs import PairSource, read_pairs
from zhadv.data.word_list import WordSource, read_words
from zhadv.defence.restoring.restorer import Restorer
from zhadv.plugins.context import Context
from zhadv.plugins.defences.restore import cached_restorer
from zhadv.runtime.restorer import DECODED_AT_ONCE

logger = logging.getLogger("zhadv")


class Restoration(TypedDict):
    """Applying `edits` to `text` gives `restored`. Each edit's `strategy` names the disguise."""

    id: int
    text: str
    label: Label | None
    restored: str
    edits: list[EditRecord]


def open_restorer(
    train: Source | None = None,
    *,
    words: WordSource | None = None,
    pairs: PairSource | None = None,
    protect: Sequence[str] = (),
    masked_lm: str | None = None,
    device: str = "auto",
) -> Restorer:
    """A restorer that has learnt from the dictionary, and from whichever of these are given.

    Args:
        train: Clean texts of the same kind as those to restore.
        words: Words to seek in disguise, and never to alter: a list, or a file with one per line.
        pairs: Real disguises: a list of (text, disguised), or a file with those two columns.
        protect: Regular expressions for what must be left alone.
        masked_lm: A Hugging Face masked language model, which then checks each character.

    Example:
        open_restorer(words=["贷款"], pairs=[("微信", "vx")])("加我vx办袋款")  # "加我微信办贷款"
    """
    corpus = None if train is None else unlabelled(train)
    patterns = EditLimits(protect=protect).protect  # type: ignore[arg-type]
    restorer = cached_restorer(
        Context(train=corpus), read_words(words), read_pairs(pairs), patterns
    )
    return restorer.use_masked_lm(masked_lm, device) if masked_lm else restorer


def restore(
    data: Source,
    *,
    train: Source | None = None,
    words: WordSource | None = None,
    pairs: PairSource | None = None,
    protect: Sequence[str] = (),
    masked_lm: str | None = None,
    device: str = "auto",
) -> list[Restoration]:
    """Each row with its disguises undone. Labels are optional. See `open_restorer` for the rest.

    Example:
        restore(["我十分taoyan"])[0]["restored"]  # "我十分讨厌"
    """
    options = {"words": words, "pairs": pairs, "protect": protect, "device": device}
    return list(_restorations(unlabelled(data), train, masked_lm, options))


def write_restorations(
    data: Source,
    out: PathLike | None = None,
    *,
    train: Source | None = None,
    words: WordSource | None = None,
    pairs: PairSource | None = None,
    protect: Sequence[str] = (),
    masked_lm: str | None = None,
    device: str = "auto",
) -> None:
    """As `restore`, but streamed to a file or to standard output.

    Example:
        write_restorations("caught.csv", "restored.csv", train="clean.csv")
    """
    refuse_to_overwrite_sources(out, data, train, words, pairs)
    options = {"words": words, "pairs": pairs, "protect": protect, "device": device}
    write_records(out, _restorations(unlabelled(data), train, masked_lm, options))


def unlabelled(source: Source) -> Dataset:
    return open_dataset(source, labelled=False)


def refuse_to_overwrite_sources(out: PathLike | None, *sources: object) -> None:
    if out is not None:
        given = (each.path if isinstance(each, DataFile) else each for each in sources)
        refuse_to_overwrite(Path(out), [p for p in given if isinstance(p, str | os.PathLike)])


def warn_if_same_rows(train: Source | None, dataset: Dataset) -> None:
    if train is not None and unlabelled(train).profile.digest == dataset.profile.digest:
        logger.warning("--train is the data itself, so its disguises are learnt as clean text.")


def _restorations(
    dataset: Dataset, train: Source | None, masked_lm: str | None, options: dict[str, Any]
) -> Iterator[Restoration]:
    total = dataset.profile.rows
    warn_if_same_rows(train, dataset)
    restorer = open_restorer(train, masked_lm=masked_lm, **options)
    changed = 0
    with progress("Restoring", total) as advance:
        size = DECODED_AT_ONCE // 16 if masked_lm else DECODED_AT_ONCE
        for rows in by_characters(dataset.rows(), size, lambda row: len(row.text)):
            for row, edits in zip(rows, restorer.restore([row.text for row in rows]), strict=True):
                changed += bool(edits)
                yield Restoration(
                    id=row.id,
                    text=row.text,
                    label=row.label,
                    restored=apply_edits(row.text, edits),
                    edits=[cast(EditRecord, edit._asdict()) for edit in edits],
                )
            advance(len(rows))
    logger.info("Changed %d of %d rows.", changed, total)
