"""Texts as sparse rows of features. It needs no scipy, which is larger than all the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zhadv.core.chunks import by_characters

# Enough to spread numpy's overhead, while the arrays stay in the processor's cache.
CHARACTERS_AT_ONCE = 20_000


class SparseRows(NamedTuple):
    """A CSR matrix, with scipy's names for its arrays."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray

    def row_count(self) -> int:
        return len(self.indptr) - 1

    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.arange(self.row_count()).repeat(np.diff(self.indptr))


def unit_rows(rows: np.ndarray, columns: np.ndarray, scales: np.ndarray, texts: int) -> SparseRows:
    """Counts of (row, column), damped to 1 + log(count) and scaled. Each row has length 1."""
    width = len(scales)
    cells, counts = np.unique(rows * width + columns, return_counts=True)
    rows, columns = np.divmod(cells, width)
    values = (1 + np.log(counts)) * scales[columns]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return SparseRows(values, columns, rows.searchsorted(np.arange(texts + 1)))


class Features(ABC):
    """Turns texts into sparse rows, with a column for each of `features`."""

    features: Any

    @abstractmethod
    def transform(self, texts: Sequence[str]) -> SparseRows: ...

    @abstractmethod
    def write(self, folder: Path) -> None: ...

    def apply(
        self,
        function: Callable[[SparseRows], np.ndarray],
        texts: Sequence[str],
        characters: int = CHARACTERS_AT_ONCE,
    ) -> np.ndarray:
        """`function` of the texts' features, which are never all held at once."""
        chunks = by_characters(texts, characters)
        return np.concatenate([function(self.transform(chunk)) for chunk in chunks])
