"""Tells real drops from noise, among many figures that were measured twice on the same rows."""

from collections.abc import Mapping, Sequence

import numpy as np

# The accepted chance that a model which is no worse is called worse, in any of its figures.
SIGNIFICANCE = 0.025
# Enough to know a p-value near `SIGNIFICANCE` to about 0.001.
PERMUTATIONS = 20_000
# Bounds the memory of one batch of permutations, in numbers.
NUMBERS_AT_ONCE = 2_000_000


def adjusted_p_values(drops: Sequence[Mapping[int, float]]) -> list[float]:
    """A one-sided p-value for each figure. `drops` gives each one's fall on each row, by row.

    This is a paired permutation test: if the two models are alike, a row's two results could as
    well be swapped, which flips the sign of its drops. For one figure of right and wrong rows it is
    McNemar's exact test. Each figure is held against the largest statistic of all of them (Westfall
    and Young's max-T), so looking at more figures does not raise the chance of a false alarm.

    Example:
        adjusted_p_values([dict.fromkeys(range(8), 1.0)])  # about [1 / 2**8]
    """
    from scipy.sparse import csr_array

    cells = [(at, row, d) for at, each in enumerate(drops) for row, d in each.items() if d]
    if not cells:
        return [1.0] * len(drops)
    figures, rows, values = map(np.array, zip(*cells, strict=True))
    columns = np.unique(rows, return_inverse=True)[1]
    # Scaled so that each figure's statistic has a variance of 1.
    values = values / np.sqrt(np.bincount(figures, values**2))[figures]
    matrix = csr_array((values, (figures, columns)), shape=(len(drops), columns.max() + 1))

    rng = np.random.default_rng(0)  # the same two audits always give the same verdict
    size = max(1, min(PERMUTATIONS, NUMBERS_AT_ONCE // max(matrix.shape)))
    largest = np.concatenate(
        [
            (matrix @ rng.choice((-1.0, 1.0), (matrix.shape[1], size))).max(axis=0)
            for _ in range(0, PERMUTATIONS, size)
        ]
    )
    # A tie counts against the drop, whatever the rounding.
    below = np.searchsorted(np.sort(largest), matrix.sum(axis=1) - 1e-9)
    return ((len(largest) - below + 1) / (len(largest) + 1)).tolist()
