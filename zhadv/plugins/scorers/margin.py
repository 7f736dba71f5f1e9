"""Signed importance: a unit that argues against the label scores below zero."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from zhadv.core.components import Case
from zhadv.core.rows import Label, label_names
from zhadv.core.surrogate import Surrogate
from zhadv.core.text import Document, Unit
from zhadv.plugins.context import Context
from zhadv.plugins.learnt import all_surrogates, ngram_surrogates

# An audit attacks the same few thousand rows some thirty times.
CACHED_TEXTS = 4096
LONGEST_CACHED_TEXT = 500


def margin(context: Context) -> "MarginScorer":
    return MarginScorer(all_surrogates(context))


def ngram(context: Context) -> "MarginScorer":
    return MarginScorer(ngram_surrogates(context))


class MarginScorer:
    def __init__(self, surrogate: Surrogate) -> None:
        self.surrogate = surrogate
        self._remembered = lru_cache(CACHED_TEXTS)(self._margins)

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        return [self._score(case) for case in cases]

    def _score(self, case: Case) -> list[float]:
        document = case.document
        margins = self._remembered if len(document.text) <= LONGEST_CACHED_TEXT else self._margins
        return margins(document.text, document.unit, case.label).tolist()

    def _margins(self, text: str, unit: Unit, label: Label | None) -> np.ndarray:
        deletions = [(start, end, "") for start, end in Document(text, unit).spans]
        logits = self.surrogate.logits(text, deletions)
        classes = self.surrogate.classes
        own = [classes.index(name) for name in label_names(label)] or [logits[0].argmax()]
        others = np.logaddexp.reduce(np.delete(logits, own, axis=1), axis=1, initial=-1e9)
        margins = logits[:, own].min(axis=1) - others
        return margins[0] - margins[1:]
