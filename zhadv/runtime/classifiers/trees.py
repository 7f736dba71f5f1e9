"""XGBoost's trees, as arrays that numpy walks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors.numpy import load

from zhadv.core.text import Unit
from zhadv.runtime.classifiers.features import Features, SparseRows
from zhadv.runtime.classifiers.linear import read_features

TREES = "trees.safetensors"
# Bounds the (texts, trees) and (texts, features) arrays of one step.
CELLS_AT_ONCE = 1 << 20


class Trees(NamedTuple):
    """The nodes of all trees, end to end. A leaf is its own child on every side."""

    #: Each tree's first node, and the label that it scores.
    roots: np.ndarray
    labels: np.ndarray
    features: np.ndarray
    #: A node's threshold, or a leaf's score.
    values: np.ndarray
    #: (3, nodes): where to go below the threshold, from it upwards, and without the feature.
    children: np.ndarray
    bias: np.ndarray


class TreeModel:
    def __init__(self, tfidf: Features, trees: Trees) -> None:
        self._tfidf, self._trees = tfidf, trees

    @classmethod
    def read(cls, folder: Path, unit: Unit) -> Self:
        return cls(read_features(folder, unit), Trees(**load((folder / TREES).read_bytes())))

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        width = max(len(self._trees.roots), len(self._tfidf.features))
        # A text counts as at least one character, so this also bounds the texts.
        return self._tfidf.apply(self._margins, texts, CELLS_AT_ONCE // width)

    def _margins(self, rows: SparseRows) -> np.ndarray:
        trees, count = self._trees, rows.row_count()
        # XGBoost compares in single precision.
        table = np.full((count, len(self._tfidf.features)), np.nan, np.float32)
        table[rows.owners(), rows.indices] = rows.data
        nodes = np.tile(trees.roots, (count, 1))
        while True:
            found = np.take_along_axis(table, trees.features[nodes], axis=1)
            sides = np.where(np.isnan(found), 2, found >= trees.values[nodes])
            if np.array_equal(following := trees.children[sides, nodes], nodes):
                break
            nodes = following
        sums = [np.bincount(trees.labels, own, len(trees.bias)) for own in trees.values[nodes]]
        return np.array(sums) + trees.bias
