"""What the victim's answers so far say about each candidate edit."""

import math
from collections.abc import Sequence

import numpy as np

# Only this many answers refine the uncertainty, which bounds the work for each later one.
MAX_REMEMBERED = 128
# The same bound on memory, for a very long text.
MAX_NUMBERS = 10_000_000
# In deviations: an interval this narrow is a point, and one this far out is its near end.
NARROW = 1e-3
FAR_TAIL = 8
# Room for what is learnt is made this many answers at a time.
ROOM = 16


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
        """`mean` is (rivals, edits), and `factors` is (factors, rivals, edits) of deviations.

        A group is each edit's group number, and its deviation there.
        """
        ids, self._deviations = map(np.array, zip(*groups, strict=True))
        # With numbers of their own, all the kinds of group are summed in one step.
        self._ids = ids + (ids.max() + 1) * np.arange(len(ids))[:, None]
        self._groups = self._ids.max() + 1
        self.mean = mean
        self.variance = (self._deviations**2).sum(axis=0) + (factors**2).sum(axis=0)
        # The covariance is the groups', plus the factors' outer products, less those learnt.
        self._vectors = factors.transpose(1, 0, 2)
        self._factors = self._used = len(factors)

    def observe(
        self, chosen: Sequence[int], low: Sequence[float], high: Sequence[float], noise: float
    ) -> None:
        """For each rival, the `chosen` edits together gained from `low` to `high`, plus `noise`.

        An exact score gives `low == high`, and the update is Kalman's. A rounded score or a bare
        label gives an interval, and the belief takes the moments of the truncated Gaussian.
        """
        vectors = self._vectors[:, : self._used]
        loadings = vectors.take(chosen, axis=2).sum(axis=2)
        loadings[:, self._factors :] *= -1
        covariance = (loadings[:, None] @ vectors)[:, 0]
        ids, deviations = self._ids.take(chosen, axis=1), self._deviations.take(chosen, axis=1)
        sums = np.bincount(ids.ravel(), deviations.ravel(), self._groups)
        covariance += np.einsum("ge,ge->e", self._deviations, sums.take(self._ids))
        steps = []
        totals = (
            each.take(chosen, axis=1).sum(axis=1).tolist() for each in (covariance, self.mean)
        )
        for prior, expected, least, most in zip(*totals, low, high, strict=True):
            spread = math.sqrt(max(prior, 0) + noise**2)
            shift, left = truncated_moments((least - expected) / spread, (most - expected) / spread)
            steps.append((shift / spread, math.sqrt(min(max(1 - left, 0), 1)) / spread))
        moved, learnt = covariance * np.array(steps).T[..., None]
        self.mean = self.mean + moved
        if self._used < MAX_REMEMBERED and vectors.size < MAX_NUMBERS:
            self._remember(learnt)

    def _remember(self, learnt: np.ndarray) -> None:
        rivals, capacity, edits = self._vectors.shape
        if self._used == capacity:
            self._vectors = np.concatenate([self._vectors, np.empty((rivals, ROOM, edits))], axis=1)
        self._vectors[:, self._used] = learnt
        self._used += 1
        self.variance = np.maximum(self.variance - learnt**2, 0)


def truncated_moments(low: float, high: float) -> tuple[float, float]:
    """The mean and variance of a standard normal variable that lies from `low` to `high`."""
    if high - low < NARROW:
        return (low + high) / 2, 0.0
    if high < -low:  # `erfc` is precise in the upper tail only
        mean, variance = truncated_moments(-high, -low)
        return -mean, variance
    if low > FAR_TAIL:
        return low, 0.0
    low, high = max(low, -FAR_TAIL), min(high, 2 * FAR_TAIL)
    mass = (math.erfc(low / math.sqrt(2)) - math.erfc(high / math.sqrt(2))) / 2
    at_low, at_high = (math.exp(-(x**2) / 2) / math.sqrt(2 * math.pi) / mass for x in (low, high))
    mean = at_low - at_high
    return mean, 1 + low * at_low - high * at_high - mean**2
