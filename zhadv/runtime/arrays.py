"""Small numpy idioms that the decoder's parts share.

One short text costs over a thousand numpy calls, and so its time is their overhead. These idioms
call an array's own methods, which skip the checks that numpy's functions make in Python.
"""

from typing import Any, TypeVar

import numpy as np

Columns = TypeVar("Columns", bound=tuple)


def joined(*parts: Any) -> np.ndarray:
    """Arrays of one dimension and single numbers, end to end. It is `np.r_`, but quicker."""
    return np.concatenate(parts, axis=None)


def flagged(flags: np.ndarray) -> np.ndarray:
    """The indices of the true `flags`, which have one dimension."""
    return flags.nonzero()[0]


def cells(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the column of each true flag. It is `np.nonzero`, but several times quicker."""
    return np.divmod(flagged(flags.ravel()), flags.shape[1])


def distinct(values: np.ndarray) -> np.ndarray:
    """It is `np.unique`, which hashes integers more slowly than they sort."""
    values = np.sort(values)
    return values[joined(True, values[1:] != values[:-1])[: len(values)]]


def find_keys(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Indices into the sorted `keys`, and -1 for what is not there."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)


def members(groups: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lists the members of each of `groups`, given the `sizes` of all, which lie end to end.

    Returns each one's index into `groups`, its own index, and where each group's list begins.
    """
    return ranges((sizes.cumsum() - sizes)[groups], sizes[groups])


def ranges(firsts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `members`, for `counts[i]` indices from each `firsts[i]`."""
    begins = counts.cumsum() - counts
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (firsts - begins)[owners], begins


def runs(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and end of each run of True. The first and last flags are False."""
    edges = flagged(flags[1:] != flags[:-1]) + 1
    return edges[::2], edges[1::2]


def covered(size: int, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """For each of `size` offsets, whether it lies in one of the spans."""
    if not len(start):
        return np.zeros(size, bool)
    changes = np.bincount(start, minlength=size + 1) - np.bincount(end, minlength=size + 1)
    return changes[:size].cumsum() > 0


def span_sums(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Along the last axis of `values`."""
    *others, size = values.shape
    if not len(start):
        return np.zeros((*others, 0), np.int64)
    running = np.zeros((*others, size + 1), np.int64)
    np.add.accumulate(values, -1, np.int64, running[..., 1:])
    return running.take(end, -1) - running.take(start, -1)


def rows_at(columns: Columns, at: np.ndarray) -> Columns:
    """Some rows of a named tuple of arrays, chosen by their indices or by flags."""
    return type(columns)(*[column[at] for column in columns])


def stacked(parts: list[Columns]) -> Columns:
    """Named tuples of arrays, end to end."""
    return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))


def as_columns(rows: list[Any], width: int) -> np.ndarray:
    """Rows of integers as `width` arrays, even if there are no rows."""
    return np.array(rows, np.intp).reshape(-1, width).T
