"""A hardened model's TF-IDF, in which a character and its homophones share their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from zhadv.runtime.classifiers.features import Features, SparseRows, unit_rows

SOUND_GRAMS = "sound-grams.safetensors"
# Every character in use has a code point of this many bits.
CODE_BITS = 18
WRITTEN, SOUND, NEAR_SOUND, PART = range(4)


class Kind(NamedTuple):
    """N-grams of one view of the characters: single ones, or pairs at a `distance` above 0."""

    view: int
    distance: int
    #: Scales the features, and so says how much the model prefers to lean on them.
    weight: float
    ordered: bool = True


# A stored feature holds its kind's place here, so a new kind goes at the end.
KINDS = (
    Kind(WRITTEN, 0, 1.0),
    Kind(WRITTEN, 1, 0.7),
    Kind(SOUND, 0, 0.7),
    Kind(SOUND, 1, 1.0),
    # These outlast an accent and a swap.
    Kind(NEAR_SOUND, 1, 0.5, ordered=False),
    Kind(PART, 0, 0.6),
    Kind(PART, 1, 0.4),
)
_FARTHEST = max(kind.distance for kind in KINDS)


@dataclass
class SoundGrams(Features):
    #: Sorted. Each is a kind and two code points in one integer.
    features: np.ndarray
    scales: np.ndarray
    #: (4, characters): each character's code point, sorted, and one for each of its other views.
    views: np.ndarray

    def transform(self, texts: Sequence[str]) -> SparseRows:
        rows, keys = gram_keys(texts, self.views)
        columns = self.features.searchsorted(keys).clip(max=len(self.features) - 1)
        known = self.features[columns] == keys
        return unit_rows(rows[known], columns[known], self.scales, len(texts))

    def write(self, folder: Path) -> None:
        (folder / SOUND_GRAMS).write_bytes(save(vars(self)))

    @classmethod
    def read(cls, folder: Path) -> "SoundGrams":
        return cls(**load((folder / SOUND_GRAMS).read_bytes()))


def gram_keys(texts: Sequence[str], views: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the feature of every n-gram. Code point 0 keeps the texts apart."""
    padded = [text.lower() + "\0" * _FARTHEST for text in texts]
    data = "".join(padded).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(data, "<u4").astype(np.int64) % (1 << CODE_BITS)
    owners = np.arange(len(texts)).repeat(list(map(len, padded)))
    places = views[WRITTEN].searchsorted(codes).clip(max=views.shape[1] - 1)
    seen = np.where(views[WRITTEN, places] == codes, views[:, places], codes)
    rows, keys = [], []
    for number, kind in enumerate(KINDS):
        left, right = (
            seen[kind.view, : len(codes) - kind.distance],
            seen[kind.view, kind.distance :],
        )
        if not kind.ordered:
            left, right = np.minimum(left, right), np.maximum(left, right)
        inside = np.flatnonzero(left * right)
        rows.append(owners[inside])
        keys.append((number << CODE_BITS | left[inside]) << CODE_BITS | right[inside])
    return np.concatenate(rows), np.concatenate(keys)
