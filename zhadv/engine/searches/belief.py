"""What the victim's answers so far say about each candidate edit."""

from collections.abc import Sequence

import numpy as np

# Only this many answers refine the uncertainty, which bounds the work for each later one.
MAX_REMEMBERED = 256


class Belief:
    """A Gaussian model in which a draft's gain is about the sum of its edits' gains.

    Edits that share a group, such as a position, move together. So an answer about one draft
    also informs candidates that were never tried.
    """

    def __init__(self, mean: np.ndarray, groups: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
        """`mean` is (edits, rivals). A group is each edit's group id, and its deviation in it."""
        self.mean = mean
        self.variance = np.sum([deviation**2 for _, deviation in groups], axis=0)
        self._groups = groups
        self._learnt = np.empty((0, len(mean)))

    def observe(self, chosen: Sequence[int], gains: np.ndarray, noise: float) -> None:
        """The `chosen` edits together gained `gains`, give or take `noise`."""
        covariance = -self._learnt[:, chosen].sum(axis=1) @ self._learnt
        for ids, deviation in self._groups:
            covariance += deviation * np.bincount(ids[chosen], deviation[chosen], len(ids))[ids]
        total = max(covariance[chosen].sum(), 0) + noise**2
        self.mean = self.mean + np.outer(covariance / total, gains - self.mean[chosen].sum(axis=0))
        if len(self._learnt) < MAX_REMEMBERED:
            self._learnt = np.vstack([self._learnt, covariance / np.sqrt(total)])
            self.variance = np.maximum(self.variance - covariance**2 / total, 0)
