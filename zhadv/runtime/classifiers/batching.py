"""Groups texts of similar length, so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np


def sorted_batches(
    lengths: np.ndarray, max_rows: int, max_tokens: int, max_padding: int | None = None
) -> Iterator[np.ndarray]:
    """Row numbers, longest first. Only a batch of one row pads to more than `max_tokens`."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        count = min(max_rows, max(1, max_tokens // max(1, lengths[order[0]])))
        if max_padding is not None:
            padding = (lengths[order[0]] - lengths[order[:count]]).cumsum()
            count = int((padding <= max_padding).sum())
        yield order[:count]
        order = order[count:]


def unpadded_batches(lengths: np.ndarray, max_rows: int, max_tokens: int) -> Iterator[np.ndarray]:
    """Row numbers, where the rows of a batch all have one length."""
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        yield from (rows[part] for part in sorted_batches(lengths[rows], max_rows, max_tokens))
