"""Disguised copies of a dataset's rows, for the user's own training pipeline."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from zhadv.api.context import make_context
from zhadv.api.job import assemble, resolve_settings
from zhadv.core.chunks import by_characters
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.garbage import collecting_rarely
from zhadv.core.progress import progress
from zhadv.core.settings import GUARDS, AttackSettings
from zhadv.core.source import Source
from zhadv.data.dataset import Dataset, open_dataset
from zhadv.data.output import write_variants
from zhadv.defence.augmentation import Augmenter

logger = logging.getLogger("zhadv")

MAX_VARIANTS = 1000
CHARACTERS_AT_ONCE = 500_000


@collecting_rarely()
def augment(
    data: Source, settings: AttackSettings | None = None, *, variants: int = 3
) -> list[list[str]]:
    """For each row, `variants` distinct disguises of its text, or as many as it has.

    The settings that count are `strategies`, `unit`, `rate`, `protect`, `min_closeness` and `seed`.
    """
    return list(_variants(open_dataset(data, labelled=False), settings, variants, False))


@collecting_rarely()
def write_augmented(
    data: Source,
    out: PathLike | None = None,
    settings: AttackSettings | None = None,
    *,
    variants: int = 3,
    keep_original: bool = False,
) -> None:
    """As `augment`, but streamed to a file in the input's format, with its other columns kept."""
    dataset = open_dataset(data, labelled=False)
    write_variants(dataset, out, _variants(dataset, settings, variants, keep_original))


def make_augmenter(settings: AttackSettings) -> Augmenter:
    settings = replace(settings, recipe="aegp", scorer="random", search="ranked")
    # `legible` needs a word's neighbours, and a model should learn from hard cases too.
    settings = replace(settings, constraints=settings.constraints or GUARDS)
    settings = resolve_settings(settings, trained=False)
    if "mlm" in (settings.strategies or ()):
        raise ZhadvError(
            "Variants are made a word at a time, and mlm needs the sentence. "
            "Use: zhadv attack --scorer random --strategies mlm"
        )
    return Augmenter(assemble(make_context(settings)))


def _variants(
    dataset: Dataset, settings: AttackSettings | None, count: int, keep_original: bool
) -> Iterator[list[str]]:
    if not 1 <= count <= MAX_VARIANTS:
        raise ZhadvError(f"--variants must be from 1 to {MAX_VARIANTS}, not {count}.")
    settings = settings or AttackSettings()
    total, augmenter, short = dataset.profile.rows, make_augmenter(settings), 0
    with progress("Augmenting", total) as advance:
        for rows in by_characters(
            dataset.rows(), CHARACTERS_AT_ONCE // count, lambda row: len(row.text)
        ):
            ids, texts, _ = zip(*rows, strict=True)
            drawn = augmenter.variants(texts, ids, count, settings.seed)
            for text, found in zip(texts, drawn, strict=True):
                short += len(found) < count
                # A text with nothing to edit passes through, so that no row is lost.
                yield [text, *found] if keep_original or not found else found
            advance(len(rows))
    if short:
        logger.info("%d of %d rows have too little to edit for %d variants.", short, total, count)
