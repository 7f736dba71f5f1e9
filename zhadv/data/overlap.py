"""How much of the data under attack was also learnt from."""

from collections.abc import Iterable

import numpy as np

from zhadv.data.dataset import Dataset

# Separate splits of real data share a few stock texts. Past this share, they are not separate.
CHANCE_OVERLAP = 0.05


def shared_rows(texts: Iterable[str], train: Dataset) -> np.ndarray:
    """For each text, whether a training row has it too."""
    attacked = np.fromiter(map(hash, texts), np.int64)
    learnt = np.fromiter((hash(row.text) for row in train.rows()), np.int64)
    learnt.sort()
    return learnt[np.searchsorted(learnt, attacked) % len(learnt)] == attacked


def overlaps(texts: Iterable[str], train: Dataset) -> bool:
    return bool(shared_rows(texts, train).mean() > CHANCE_OVERLAP)
