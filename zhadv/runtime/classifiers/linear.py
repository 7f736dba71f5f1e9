"""A weight for each n-gram and label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from zhadv.core.text import Unit
from zhadv.runtime.arrays import ranges
from zhadv.runtime.classifiers.features import CHARACTERS_AT_ONCE, Features, SparseRows
from zhadv.runtime.classifiers.sound_grams import SOUND_GRAMS, SoundGrams
from zhadv.runtime.classifiers.tfidf import Tfidf

WEIGHTS = "weights.safetensors"
# Each feature of a chunk takes a row of weights. With more labels than this, chunks shrink.
LABELS_IN_A_FULL_CHUNK = 8


class LinearModel:
    def __init__(self, tfidf: Features, weight: np.ndarray | SparseRows, bias: np.ndarray) -> None:
        """`weight` is (features, labels). It is sparse in a model of very many classes."""
        if isinstance(weight, np.ndarray):
            weight = np.ascontiguousarray(weight).reshape(len(tfidf.features), len(bias))
        elif weight.row_count() != len(tfidf.features):
            raise ValueError(f"the weights are for {weight.row_count()} features")
        self.tfidf, self.weight, self.bias = tfidf, weight, bias

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        share = min(1, LABELS_IN_A_FULL_CHUNK / len(self.bias))
        return self.tfidf.apply(self._product, texts, int(share * CHARACTERS_AT_ONCE)) + self.bias

    def _product(self, rows: SparseRows) -> np.ndarray:
        weight, shape = self.weight, (rows.row_count(), len(self.bias))
        if isinstance(weight, np.ndarray):
            sums, filled = np.zeros(shape), rows.indptr[:-1] < rows.indptr[1:]
            terms = weight.take(rows.indices, axis=0)
            terms *= rows.data[:, None]  # in place, which is several times quicker
            sums[filled] = np.add.reduceat(terms, rows.indptr[:-1][filled])
            return sums
        firsts = weight.indptr[rows.indices]
        features, stored, _ = ranges(firsts, weight.indptr[rows.indices + 1] - firsts)
        cells = rows.owners()[features] * shape[1] + weight.indices[stored]
        terms = rows.data[features] * weight.data[stored]
        return np.bincount(cells, terms, shape[0] * shape[1]).reshape(shape)

    def write_files(self, folder: Path) -> None:
        self.tfidf.write(folder)
        weight = self.weight
        arrays = {"weight": weight} if isinstance(weight, np.ndarray) else weight._asdict()
        (folder / WEIGHTS).write_bytes(save(arrays | {"bias": self.bias}))


def read_features(folder: Path, unit: Unit) -> Features:
    return SoundGrams.read(folder) if (folder / SOUND_GRAMS).exists() else Tfidf.read(folder, unit)


def read_linear(folder: Path, unit: Unit) -> tuple[Features, np.ndarray | SparseRows, np.ndarray]:
    """The arguments of the `LinearModel` that wrote its files into `folder`."""
    arrays = load((folder / WEIGHTS).read_bytes())
    bias = arrays.pop("bias")
    weight = arrays["weight"] if "weight" in arrays else SparseRows(**arrays)
    return read_features(folder, unit), weight, bias
