"""Splits a corpus into the problems that a TF-IDF model fits, and applies SMOTE to each."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from zhadv.core.errors import import_extra
from zhadv.core.progress import progress
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.indicators import indicators

if TYPE_CHECKING:
    from scipy.sparse import csr_array

logger = logging.getLogger("zhadv")

SMOTE_NEIGHBOURS = 5


def problems(
    features: "csr_array", corpus: Corpus, settings: TrainSettings
) -> Iterator[tuple["csr_array", np.ndarray]]:
    """Features and class numbers: one problem, or one per label in multi-label data."""
    truth = indicators(corpus.labels, corpus.classes)
    columns = truth.T.astype(np.int64) if corpus.multi_label else truth.argmax(1)[None]
    with progress(f"Fitting {settings.model}", len(columns)) as advance:
        for targets in columns:
            if settings.sampler == "smote":
                yield smote(features, targets, settings.seed)
            else:
                yield features, targets
            advance(1)


def smote(features: "csr_array", targets: np.ndarray, seed: int) -> tuple["csr_array", np.ndarray]:
    """Grow every class to the size of the largest."""
    from scipy.sparse import csr_array

    over_sampling = import_extra("imblearn.over_sampling", "smote")
    counts = np.bincount(targets)
    if (counts == 1).any():
        logger.info("SMOTE needs two rows to work between: a class of one row stays as it is.")
    small = np.flatnonzero((counts > 1) & (counts < counts.max()))
    if not len(small):
        return features, targets
    sampler = over_sampling.SMOTE(
        sampling_strategy=dict.fromkeys(small.tolist(), int(counts.max())),
        k_neighbors=min(SMOTE_NEIGHBOURS, int(counts[small].min()) - 1),
        random_state=seed,
    )
    features, targets = sampler.fit_resample(features, targets)
    return csr_array(features), targets
