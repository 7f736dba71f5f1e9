"""Scorers that take rare units to be the telling ones."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from zhadv.core.components import Case
from zhadv.core.files import read_json, write_json
from zhadv.core.text import split_units
from zhadv.plugins.context import Context

# Words this frequent in jieba's lexicon, such as 的 and 了, carry almost nothing.
EMPTY_WORD_FREQUENCY = 1_000_000
# Past this, rarer is no more telling: a model has seldom seen such a word.
RARE_WORD_FREQUENCY = 3_000
# The first letters of jieba's tags for prepositions, particles, pronouns, numbers and the like.
FUNCTION_TAGS = frozenset("cefmopqruy")


class TfidfScorer:
    def __init__(self, context: Context) -> None:
        unit = context.settings.unit

        def write(folder: Path) -> None:
            texts = context.corpus.texts
            counts = Counter(term for text in texts for term in set(split_units(text, unit)))
            write_json(folder / "counts.json", [len(texts), counts])

        saved = context.learn("tfidf", unit, write) / "counts.json"
        self._texts, self._counts = read_json(saved)

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        return [self._score(case.document.units) for case in cases]

    def _score(self, units: list[str]) -> list[float]:
        often = Counter(units)
        return [
            often[unit] * (1 + math.log((1 + self._texts) / (1 + self._counts.get(unit, 0))))
            for unit in units
        ]


class LexiconScorer:
    def __init__(self, context: Context) -> None:
        self._dictionary = context.dictionary

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        scores = []
        for case in cases:
            document = case.document
            words = [self._weight(word) for word in document.words]
            scores.append([words[document.word_at[start]] for start, _ in document.spans])
        return scores

    def _weight(self, word: str) -> float:
        frequency, tag = self._dictionary.word(word) or (0, "n")
        rarity = math.log1p(EMPTY_WORD_FREQUENCY / max(frequency, RARE_WORD_FREQUENCY))
        return rarity / 2 if tag[:1] in FUNCTION_TAGS else rarity
