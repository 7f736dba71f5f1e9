"""Chooses rows: those set aside as dev, and those that undersampling keeps."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from zhadv.core.rows import Corpus, label_names
from zhadv.core.train_settings import TrainSettings

logger = logging.getLogger("zhadv")

# Fewer dev rows than the least would stop training by chance; more than the most add little.
MIN_DEV_ROWS = 10
MAX_DEV_ROWS = 1000


def _groups(corpus: Corpus) -> dict[tuple[str, ...], list[int]]:
    """The rows of each class, or of each combination of labels."""
    groups = defaultdict(list)
    for row, label in enumerate(corpus.labels):
        groups[tuple(sorted(label_names(label)))].append(row)
    return groups


def _without(corpus: Corpus, rows: Sequence[int] | np.ndarray) -> Corpus:
    return corpus.subset(np.delete(np.arange(len(corpus)), rows).tolist())


def hold_out(corpus: Corpus, settings: TrainSettings) -> tuple[Corpus, Corpus | None]:
    """Training rows, which keep a row of every class, and a stratified share as dev rows."""
    rng = np.random.default_rng(settings.seed)
    spare = [row for rows in _groups(corpus).values() for row in rng.permutation(rows)[1:]]
    count = min(round(len(corpus) * settings.holdout), MAX_DEV_ROWS, len(spare))
    if count < MIN_DEV_ROWS:
        return corpus, None
    held = sorted(spare[(2 * step + 1) * len(spare) // (2 * count)] for step in range(count))
    return _without(corpus, held), corpus.subset(held)


def undersample(corpus: Corpus, settings: TrainSettings) -> Corpus:
    """Thin the largest class, if the settings' sampler is one that does."""
    if settings.sampler not in ("ssu", "random"):
        return corpus
    groups = _groups(corpus)
    largest = max(groups, key=lambda names: len(groups[names]))
    majority = np.array(groups.pop(largest))
    labels = len({name for names in groups for name in names})
    # The mean imbalance ratio. Multi-label rows count as one class: a mean over their labels,
    # some very rare, would make the largest class a minority.
    classes = 1 if corpus.multi_label else labels
    share = settings.keep or min((len(corpus) - len(majority)) / classes / len(majority), 1)
    rng = np.random.default_rng(settings.seed)
    if settings.sampler == "ssu":
        from zhadv.models.classifiers.ssu import layers, text_points

        points = text_points([corpus.texts[row] for row in majority], settings, rng)
        strata = [majority[rows] for rows in layers(points, labels + 1, rng)]
    else:
        strata = [majority]
    kept = np.concatenate([rng.permutation(rows)[: round(len(rows) * share)] for rows in strata])
    if not len(kept):
        kept = max(strata, key=len)[:1]
    name = ", ".join(map(repr, largest)) or "no label"
    logger.info("Keeping %d of the %d rows with %s.", len(kept), len(majority), name)
    return _without(corpus, np.setdiff1d(majority, kept))
