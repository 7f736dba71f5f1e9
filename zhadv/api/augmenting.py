"""Disguised copies of a dataset's rows, for the user's own training pipeline."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from zhadv.core.chunks import by_characters
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.garbage import collecting_rarely
from zhadv.core.parts import described
from zhadv.core.progress import progress
from zhadv.core.settings import GUARDS, AttackSettings
from zhadv.core.source import Source
from zhadv.data.dataset import Dataset, open_dataset
from zhadv.data.table import Cells
from zhadv.data.variants import write_variants
from zhadv.defence.augmenting.augmenter import CHARACTERS_AT_ONCE, Augmenter
from zhadv.defence.augmenting.choices import Choices
from zhadv.engine.searches.ranked import RankedRandomSearch
from zhadv.plugins.assembly import assemble, resolve_settings
from zhadv.plugins.context import Context
from zhadv.plugins.strategies import augment_strategies, declared_strategies

logger = logging.getLogger("zhadv")


@collecting_rarely()
def augment(
    data: Source, settings: AttackSettings | None = None, *, variants: int = 3
) -> list[list[str]]:
    """For each row, `variants` distinct disguises of its text, or as many as it has.

    The settings that count are `strategies`, `unit`, `rate`, `protect`, `min_closeness` and `seed`.

    Example:
        augment(["请立即转账"], AttackSettings(unit="char"), variants=2)
    """
    dataset = open_dataset(data, labelled=False)
    return [texts for _, texts in _variants(dataset, settings, variants, False)]


@collecting_rarely()
def write_augmented(
    data: Source,
    out: PathLike | None = None,
    settings: AttackSettings | None = None,
    *,
    variants: int = 3,
    keep_original: bool = False,
) -> None:
    """As `augment`, but streamed to a file in the input's format, with its other columns kept.

    Args:
        out: The file to write. By default, standard output.
        keep_original: Write each row before its variants.

    Example:
        write_augmented("train.csv", "augmented.csv", keep_original=True)
    """
    dataset = open_dataset(data, labelled=False)
    write_variants(dataset, out, _variants(dataset, settings, variants, keep_original))


def open_augmenter(settings: AttackSettings | None = None) -> Augmenter:
    """An augmenter to keep, for disguising each batch of a training loop afresh.

    Example:
        open_augmenter(AttackSettings(rate=0.3)).variants(texts, 2, seed=epoch)
    """
    settings = settings or AttackSettings()
    settings = replace(settings, strategies=settings.strategies or augment_strategies())
    # No search runs here, and one given by name would import all the others.
    settings = replace(settings, recipe="aegp", scorer="random", search=RankedRandomSearch())
    # `legible` needs a word's neighbours, and a model should learn from hard cases too.
    settings = replace(settings, constraints=settings.constraints or GUARDS)
    settings = resolve_settings(settings, trained=False)
    for name, kind in declared_strategies(settings.strategies).items():
        if kind.needs_sentence:
            raise ZhadvError(
                f"Variants are made a word at a time, and {name} needs the sentence. "
                f"Use: zhadv attack --scorer random --strategies {name}"
            )
    context = Context(settings)
    attack = assemble(context, settings)
    choices = Choices(attack, context.dictionary)

    def write(folder: Path) -> None:
        from zhadv.builders.lexicon import COMMON

        choices.prepare("".join(sorted(COMMON)), folder)

    decisive = [described(settings)[name] for name in ("strategies", "constraints", "options")]
    decisive += [context.dictionary.fingerprint, settings.min_closeness, context.pairs]
    if all(isinstance(part, str) for part in (*settings.strategies, *settings.constraints)):  # type: ignore[misc]
        choices.load(context.learn("choices", decisive, write))
    else:  # a live component may differ from the last one of its name
        with TemporaryDirectory() as folder:
            write(Path(folder))
            choices.load(Path(folder))
    return Augmenter(attack, choices)


def _variants(
    dataset: Dataset, settings: AttackSettings | None, count: int, keep_original: bool
) -> Iterator[tuple[Cells, list[str]]]:
    """Each record, with the texts that take its place."""
    # The profile checks every row, so the records below need no second check.
    total, augmenter = dataset.profile.rows, open_augmenter(settings)
    done = short = 0
    with progress("Augmenting", total) as advance:
        size = CHARACTERS_AT_ONCE // max(count, 1)
        with_texts = ((record, dataset.text_of(record)) for _, record in dataset.records())
        for rows in by_characters(with_texts, size, lambda row: len(row[1])):
            drawn = augmenter.variants([text for _, text in rows], count, first_id=done)
            done += len(rows)
            for (record, text), found in zip(rows, drawn, strict=True):
                short += len(found) < count
                # A text with nothing to edit passes through, so that no row is lost.
                yield record, [text, *found] if keep_original or not found else found
            advance(len(rows))
    if short:
        logger.info("%d of %d rows have too little to edit for %d variants.", short, total, count)
