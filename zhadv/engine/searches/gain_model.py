"""Predicts what each untried candidate would gain, from the gains that were measured."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count

import numpy as np

from zhadv.engine.candidates import Candidates

# Passes of backfitting. Each fit starts afresh, and three are enough to rank by.
PASSES = 3
# As in ridge regression, each group's effect is shrunk as if it had this many gains of 0.
SHRINKAGE = 1.0
# The spread of a group's gains is shrunk to the overall one, as if by this many measurements.
SPREAD_SHRINKAGE = 2.0
# How much a candidate helps the victim is of no interest, so losses are clipped at this share of
# the best gain.
LOSS_LIMIT = 0.3


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """The same number for equal keys, counting from 0."""
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, keys), np.intp)


class GainModel:
    """An additive model: a gain is the sum of the effects of the groups that a candidate is in.

    The groups are its place, its replacement, its strategy, and its strategy at that place. So a
    symbol that works in one gap is tried in others, and a place that matters gets more candidates.
    """

    def __init__(self, candidates: Candidates) -> None:
        spans = candidates.starts * (candidates.ends.max() + 1) + candidates.ends
        self.places = np.unique(spans, return_inverse=True)[1]
        kinds = candidates.strategies
        cells, own_cell = np.unique(self.places * (kinds.max() + 1) + kinds, return_inverse=True)
        self._groups = [self.places, kinds, numbered(candidates.replacements), own_cell]
        self._sizes = [ids.max() + 1 for ids in self._groups]
        self._cell_places, self._cell_kinds = np.divmod(cells, kinds.max() + 1)
        #: The latest measurement of each candidate, or NaN.
        self.gains = np.full(len(candidates), np.nan)

    def predict(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the deviation of every candidate's gain."""
        tried = np.flatnonzero(~np.isnan(self.gains))
        if not len(tried):
            return np.zeros(len(self.gains)), np.ones(len(self.gains))
        gains = self.gains[tried]
        residuals = np.maximum(gains, -LOSS_LIMIT * max(gains.max(), 0))
        overall = max(residuals @ residuals / len(tried), 1e-12)
        members = [ids[tried] for ids in self._groups]
        counts = [np.bincount(own, None, n) for own, n in zip(members, self._sizes, strict=True)]
        effects = [np.zeros(size) for size in self._sizes]
        for _ in range(PASSES):
            for own, tries, effect in zip(members, counts, effects, strict=True):
                residuals += effect[own]
                np.divide(np.bincount(own, residuals, len(tries)), tries + SHRINKAGE, out=effect)
                residuals -= effect[own]
        squares = residuals**2
        noise = SPREAD_SHRINKAGE * squares.sum() / len(tried)
        variances = [
            overall / (tries + SHRINKAGE) ** 2
            + (np.bincount(own, squares, len(tries)) + noise) / (tries + SPREAD_SHRINKAGE)
            for own, tries in zip(members, counts, strict=True)
        ]
        mean, variance = self._summed(effects), self._summed(variances) / len(variances)
        # A measured gain changes only a little beside other edits.
        mean[tried], variance[tried] = gains, variance[tried] / 4
        return mean, np.sqrt(variance)

    def _summed(self, by_group: list[np.ndarray]) -> np.ndarray:
        """For each candidate, the sum over its groups. A cell's three are added up first."""
        place, kind, replacement, cell = by_group
        cell = cell + place[self._cell_places] + kind[self._cell_kinds]
        return replacement.take(self._groups[2]) + cell.take(self._groups[3])
