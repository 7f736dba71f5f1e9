"""How much of the data under attack was also learnt from."""

from collections.abc import Iterable

import numpy as np

from zhadv.data.dataset import Dataset

# Separate splits of real data share a few common texts. Past this share, they are not separate.
CHANCE_OVERLAP = 0.05


def shared_rows(hashes: Iterable[int], train: Dataset) -> np.ndarray:
    """For each text's `hash`, whether a training row has that text too."""
    attacked, learnt = np.fromiter(hashes, np.int64), np.sort(train.profile.hashes)
    return learnt[np.searchsorted(learnt, attacked) % len(learnt)] == attacked


def overlaps(hashes: Iterable[int], train: Dataset) -> bool:
    return bool(shared_rows(hashes, train).mean() > CHANCE_OVERLAP)
