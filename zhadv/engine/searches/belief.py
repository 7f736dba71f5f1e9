"""What the victim's answers so far say about each candidate edit."""

import math
from collections.abc import Sequence

import numpy as np

# Only this many answers refine the uncertainty, which bounds the work for each later one.
MAX_REMEMBERED, MAX_NUMBERS = 128, 10_000_000


class Belief:
    """A Gaussian model in which a draft's gain is about the sum of its edits' gains.

    Edits move together along `factors`, such as how far one surrogate can be trusted, and within
    `groups`, such as a position. So an answer also informs candidates that were never tried.
    """

    def __init__(
        self,
        mean: np.ndarray,
        factors: np.ndarray,
        groups: Sequence[tuple[np.ndarray, np.ndarray]],
    ) -> None:
        """`mean` is (edits, rivals), and `factors` is (factors, edits, rivals) of deviations.

        A group is each edit's group number, and its deviation there.
        """
        self.mean = mean
        within_groups = np.sum([deviation**2 for _, deviation in groups], axis=0)
        self.variance = within_groups[:, None] + (factors**2).sum(axis=0)
        self._groups = groups
        # The covariance is the groups', plus the factors' outer products, less those learnt.
        self._vectors = factors.transpose(2, 0, 1)
        self._signs = np.ones(len(factors))

    def observe(self, chosen: Sequence[int], gains: np.ndarray, noise: float) -> None:
        """The `chosen` edits together gained `gains`, give or take `noise`."""
        direction, surprise = self._compare(chosen, gains, noise)
        self._update(direction, surprise, np.ones(len(gains)))

    def observe_side(
        self, chosen: Sequence[int], marks: np.ndarray, sides: np.ndarray, noise: float
    ) -> None:
        """The gains passed their `marks` (side 1) or fell short (-1); 0 tells nothing.

        The belief becomes the Gaussian with the moments of the truncated one.
        """
        direction, surprise = self._compare(chosen, marks, noise)
        cut = np.clip(sides * surprise, -8, 8)
        tail = [math.erfc(value / math.sqrt(2)) / 2 for value in cut]
        hazard = np.abs(sides) * np.exp(-(cut**2) / 2) / math.sqrt(2 * math.pi) / tail
        self._update(direction, sides * hazard, hazard * (hazard - cut))

    def _compare(
        self, chosen: Sequence[int], values: np.ndarray, noise: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each edit's covariance with the sum, and how far `values` are above it, in deviations."""
        loadings = self._vectors[:, :, chosen].sum(axis=2) * self._signs
        covariance = (loadings[:, None] @ self._vectors)[:, 0]
        for ids, deviation in self._groups:
            covariance += deviation * np.bincount(ids[chosen], deviation[chosen], len(ids))[ids]
        spread = np.sqrt(np.maximum(covariance[:, chosen].sum(axis=1), 0) + noise**2)
        return covariance.T / spread, (values - self.mean[chosen].sum(axis=0)) / spread

    def _update(self, direction: np.ndarray, shift: np.ndarray, certainty: np.ndarray) -> None:
        self.mean = self.mean + direction * shift
        if len(self._signs) < MAX_REMEMBERED and self._vectors.size < MAX_NUMBERS:
            learnt = direction * np.sqrt(np.clip(certainty, 0, 1))
            self._vectors = np.concatenate([self._vectors, learnt.T[:, None]], axis=1)
            self._signs = np.append(self._signs, -1)
            self.variance = np.maximum(self.variance - learnt**2, 0)
