"""Turns texts into the arrays that a network reads, whichever library runs it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from zhadv.core.files import read_json, write_json
from zhadv.core.text import Unit
from zhadv.runtime.classifiers.batching import sorted_batches
from zhadv.runtime.classifiers.surface import Surface, final_words
from zhadv.runtime.classifiers.tokens import tokenize
from zhadv.runtime.classifiers.vocabulary import EncodedTexts, TokenBatch, Vocabulary

INPUTS = "vocabulary.json"
# Bounds the memory of one batch.
TOKENS_PER_BATCH = 16_384


class Batch(NamedTuple):
    texts: TokenBatch
    #: For `ssu-bg`: the sentence-final words, and the surface features.
    endings: TokenBatch | None = None
    surface: np.ndarray | None = None


@dataclass
class Inputs:
    """What a network knows of texts."""

    unit: Unit
    vocabulary: Vocabulary
    surface: Surface | None

    def apply(
        self, network: Callable[[Batch], np.ndarray], texts: Sequence[str], batch_size: int
    ) -> np.ndarray:
        """The `network`'s row for each of `texts`, of which there is at least one."""
        encoded = Encoded(texts, self)
        batches = list(sorted_batches(encoded.lengths, batch_size, TOKENS_PER_BATCH))
        answers = np.concatenate([network(encoded.batch(rows)) for rows in batches])
        return answers[np.concatenate(batches).argsort()]

    def write(self, folder: Path) -> None:
        vocabulary = self.vocabulary
        inputs = {
            "features": vocabulary.features,
            "traits": {char: list(names) for char, names in vocabulary.traits.items()},
            "surface": self.surface and asdict(self.surface),
        }
        write_json(folder / INPUTS, inputs)

    @classmethod
    def read(cls, folder: Path, unit: Unit, spelled: bool) -> Self:
        inputs = read_json(folder / INPUTS)
        vocabulary = Vocabulary(inputs["features"], spelled, inputs["traits"])
        return cls(unit, vocabulary, inputs["surface"] and Surface(**inputs["surface"]))


class Encoded:
    """Texts as a network reads them, cut to `max_length` units if that is given."""

    def __init__(self, texts: Sequence[str], inputs: Inputs, max_length: int | None = None) -> None:
        unit = inputs.unit
        tokens = [tokenize(text, unit) for text in texts]
        self.truncated = sum(len(text) > max_length for text in tokens) if max_length else 0
        self._texts = EncodedTexts([text[:max_length] for text in tokens], inputs.vocabulary)
        self.lengths = self._texts.lengths
        self._extras = None
        if inputs.surface:
            endings = [final_words(text) for text in texts]
            if unit == "char":
                endings = [list("".join(words)) for words in endings]
            self._extras = EncodedTexts(endings, inputs.vocabulary), inputs.surface.transform(texts)

    def batch(self, rows: np.ndarray) -> Batch:
        if not self._extras:
            return Batch(self._texts.batch(rows))
        endings, surface = self._extras
        return Batch(self._texts.batch(rows), endings.batch(rows), surface[rows])
