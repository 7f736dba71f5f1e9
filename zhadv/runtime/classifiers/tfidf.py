"""TF-IDF of 1- and 2-grams. scikit-learn fits it, but takes too long to import for predicting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from operator import add
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from zhadv.core.files import read_json, write_json
from zhadv.core.text import Unit
from zhadv.runtime.classifiers.features import Features, SparseRows, unit_rows
from zhadv.runtime.classifiers.tokens import tokenize


def ngrams(text: str, unit: Unit, sounds: dict[str, str]) -> list[str]:
    tokens = tokenize(text, unit)
    if unit == "word":
        tokens = [f"{word} " for word in tokens]
    grams = [*tokens, *map(add, tokens, tokens[1:])]
    if sounds:
        # The tabs keep these apart from the text's own n-grams.
        heard = [f"\t\t{sounds.get(char, char)}" for char in tokenize(text, "char")]
        grams += [*heard, *map(add, heard, heard[1:])]
    return grams


@dataclass
class Tfidf(Features):
    unit: Unit
    features: list[str]
    #: Each character's first trait. N-grams of these count beside those of the text.
    sounds: dict[str, str]
    idf: np.ndarray

    @cached_property
    def _index(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))

    def transform(self, texts: Sequence[str]) -> SparseRows:
        found: list[int] = []
        lengths = []
        for text in texts:
            grams = ngrams(text, self.unit, self.sounds)
            found += map(self._index.get, grams, repeat(-1))
            lengths.append(len(grams))
        columns = np.array(found, dtype=np.int64)
        rows = np.arange(len(texts)).repeat(lengths)
        return unit_rows(rows[columns >= 0], columns[columns >= 0], self.idf, len(texts))

    def write(self, folder: Path) -> None:
        write_json(folder / "ngrams.json", {"features": self.features, "sounds": self.sounds})
        (folder / "idf.safetensors").write_bytes(save({"idf": self.idf}))

    @classmethod
    def read(cls, folder: Path, unit: Unit) -> "Tfidf":
        idf = load((folder / "idf.safetensors").read_bytes())["idf"]
        return cls(unit, idf=idf, **read_json(folder / "ngrams.json"))
