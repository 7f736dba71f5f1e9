"""Trains a classifier to resist disguises."""

import random
from collections.abc import Sequence

import numpy as np

from zhadv.core.edits import apply_edits
from zhadv.core.progress import progress
from zhadv.core.rows import Corpus
from zhadv.defence.augmentation import Augmenter
from zhadv.defence.restorer import Restorer
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.models.classifier import Classifier, Traits
from zhadv.models.outputs import indicators

TRAINING_RATE = 0.3
FRESH_VARIANTS = 2
ROWS_AT_ONCE = 2048


def training_traits(dictionary: Dictionary) -> Traits:
    return dictionary.traits()


def restored(restorer: Restorer | None, texts: Sequence[str]) -> list[str]:
    return list(map(apply_edits, texts, restorer.restore(texts))) if restorer else list(texts)


class Adversary:
    """Gives each epoch two disguises of every row: a fresh one, and the hardest one so far."""

    def __init__(
        self, corpus: Corpus, augmenter: Augmenter, dictionary: Dictionary | None, seed: int
    ) -> None:
        """With a `dictionary`, disguises are restored first, as they will be in service."""
        self._corpus = corpus
        self._augmenter = augmenter
        self._rng = random.Random(seed)
        self._hardest = list(corpus.texts)
        # A restorer undoes far too well the texts that it has learnt, so each half of the rows
        # gets one that has learnt the other half.
        self._restorers = [
            dictionary and Restorer.fit(dictionary, corpus.texts[1 - half :: 2]) for half in (0, 1)
        ]

    def __call__(self, model: Classifier | None) -> Corpus:
        corpus = self._corpus
        fresh = list(corpus.texts)
        with progress("Attacking the model so far", len(corpus)) as advance:
            for half, restorer in enumerate(self._restorers):
                every = range(half, len(corpus), 2)
                for first in range(0, len(every), ROWS_AT_ONCE):
                    rows = every[first : first + ROWS_AT_ONCE]
                    tries = [self._disguised(rows, restorer) for _ in range(FRESH_VARIANTS)]
                    tries.append([self._hardest[row] for row in rows])
                    worst = self._worst(model, rows, tries)
                    for index, row in enumerate(rows):
                        self._hardest[row] = tries[worst[index]][index]
                        fresh[row] = tries[0 if worst[index] else 1][index]
                    advance(len(rows))
        return Corpus([*fresh, *self._hardest], [*corpus.labels, *corpus.labels])

    def _disguised(self, rows: range, restorer: Restorer | None) -> list[str]:
        texts = [self._corpus.texts[row] for row in rows]
        drawn = self._augmenter.variants(texts, rows, 1, self._rng.getrandbits(32))
        pairs = zip(texts, drawn, strict=True)
        return restored(restorer, [found[0] if found else text for text, found in pairs])

    def _worst(self, model: Classifier | None, rows: range, tries: list[list[str]]) -> list[int]:
        if model is None:
            return [0] * len(rows)
        truth = indicators([self._corpus.labels[row] for row in rows], model.labels)
        errors = [np.square(model.predict(texts) - truth).sum(axis=1) for texts in tries]
        return np.argmax(errors, axis=0).tolist()
