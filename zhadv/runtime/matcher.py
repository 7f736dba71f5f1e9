"""Finds the words of a block list, however they are disguised."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from zhadv.core.chunks import by_characters
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.runtime.arrays import rows_at, stacked
from zhadv.runtime.batch import Batch
from zhadv.runtime.checked_texts import checked_texts
from zhadv.runtime.folding import CharacterFolder
from zhadv.runtime.latin import LatinWords
from zhadv.runtime.matching.disguised import DisguiseFinder
from zhadv.runtime.matching.files import (
    DESCRIPTION,
    RESTORER,
    check_destination,
    read_matcher,
    write_matcher,
)
from zhadv.runtime.matching.lists import Found, WordList, plain_symbols
from zhadv.runtime.matching.readings import DistantReadings, plain_codes
from zhadv.runtime.scanning import Scanner
from zhadv.runtime.storage import Parts, load_parts, save_parts

__all__ = ["DESCRIPTION", "Match", "Matcher"]

DEFAULT_THRESHOLD = 0.5
#: The score of a word in another script, case or width. No disguise scores more.
PLAIN_SCORE = 0.99
#: Of several words for one span, those are kept whose log-odds are this near to the best.
RIVAL_MARGIN = 1.5
#: Characters in a batch: enough to spread numpy's overhead, in little memory.
MATCHED_AT_ONCE = 12_000
#: Scores are rounded to this many digits.
DIGITS = 3


class Match(NamedTuple):
    """`word` is written as `written`, which is `text[start:end]`. Offsets count code points.

    `score` is 1 for an exact match, and otherwise above 0 and at most 0.99.
    """

    word: str
    start: int
    end: int
    written: str
    score: float


# A named tuple's own constructor is Python code, and a long list makes many matches.
_new_match = partial(tuple.__new__, Match)


class Matcher:
    """Get one from `zhadv.open_matcher` or `Matcher.load`. Threads may share one, and it pickles.

    Example:
        matcher = zhadv.open_matcher(["贷款"])
        matcher("办理袋*款")  # [Match("贷款", 2, 5, "袋*款", 0.99)]
    """

    labels = ("allow", "block")

    def __init__(
        self,
        parts: Parts,
        distant: DistantReadings,
        words: Iterable[str],
        allowed: Iterable[str] = (),
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        self.threshold = threshold
        self.words, self.allowed = [*dict.fromkeys(words)], [*dict.fromkeys(allowed)]
        self._parts, self._distant = parts, distant
        channel, model, lists = parts
        latin = LatinWords(lists.latin, lists.english)
        self._scanner = scanner = Scanner(channel, model, CharacterFolder(lists.alike), latin)
        self._plain = plain_codes(scanner)
        self._listed = WordList(self.words, scanner, self._plain)
        self._allowed = WordList(self.allowed, scanner, self._plain)
        self._disguises = DisguiseFinder(
            scanner, latin, distant, self._plain, self._listed, self.words
        )
        self._words = np.array(self.words, object)

    @property
    def threshold(self) -> float:
        """The least score that is reported. Lower is more eager, and 1 is an exact match."""
        return self._threshold

    @threshold.setter
    def threshold(self, value: float) -> None:
        self._threshold = checked_threshold(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._parts, self._distant, self.words, self.allowed, self.threshold)

    def __call__(self, text: str) -> list[Match]:
        return self.find([text])[0]

    def find(self, texts: Sequence[str]) -> list[list[Match]]:
        """For each text, its matches, sorted by span. Many texts at once are far quicker."""
        if isinstance(texts, str):
            raise TypeError("find takes a list of texts. For one text, call the matcher.")
        # An attack may lengthen a text past the limit on data.
        chunks = by_characters(checked_texts(texts, limit=math.inf), MATCHED_AT_ONCE)
        return [matches for chunk in chunks for matches in self._find(chunk)]

    def predict(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """As a classifier. "block" is 0 with no match, and else from 0.5 up, by the best score."""
        scores = (max((m.score for m in found), default=-1) for found in self.find(texts))
        return [{"allow": (1 - score) / 2, "block": (1 + score) / 2} for score in scores]

    def save(self, folder: PathLike) -> None:
        """Write the list, the settings and all that has been learnt into `folder`, for `load`."""
        check_destination(Path(folder))
        save_parts(Path(folder, RESTORER), self._parts, 0.0)
        settings = {"words": self.words, "allowed": self.allowed, "threshold": self.threshold}
        write_matcher(Path(folder), self._distant, settings)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """The matcher that `save` wrote into `folder`."""
        distant, settings = read_matcher(Path(folder))
        parts, _ = load_parts(Path(folder, RESTORER))
        try:
            return cls(parts, distant, **settings)
        except TypeError as error:
            raise ZhadvError(f"{folder} holds no whole matcher: {error}") from error

    def _find(self, texts: list[str]) -> list[list[Match]]:
        batch = self._scanner.batch(texts)
        symbols = plain_symbols(batch, self._plain)
        exact, plain = self._listed.exact(batch), self._listed.plain(batch, symbols)
        least = _log_odds(self.threshold - 0.5 / 10**DIGITS)
        disguised, odds = self._disguises.find(batch, symbols, least)
        found = stacked([exact, plain, disguised])
        sure = np.repeat([1, PLAIN_SCORE], [len(exact.word), len(plain.word)])
        score = np.r_[sure, (1 / (1 + np.exp(-odds))).round(DIGITS).clip(max=PLAIN_SCORE)]
        kept = _winners(found, len(exact.word), np.r_[np.full(len(sure), np.inf), odds])
        kept = kept[
            (score[kept] >= self.threshold) & ~self._is_allowed(batch, symbols, found)[kept]
        ]
        kept = kept[
            np.lexsort((found.word[kept], -score[kept], found.end[kept], found.start[kept]))
        ]
        return self._in_texts(batch, rows_at(found, kept), score[kept])

    def _is_allowed(self, batch: Batch, symbols: np.ndarray, found: Found) -> np.ndarray:
        """For each occurrence, whether it lies inside an allowed phrase."""
        phrases = stacked([self._allowed.exact(batch), self._allowed.plain(batch, symbols)])
        reach = np.zeros(len(batch.written), np.intp)
        np.maximum.at(reach, phrases.start, phrases.end)
        return np.maximum.accumulate(reach)[found.start] >= found.end

    def _in_texts(self, batch: Batch, found: Found, score: np.ndarray) -> list[list[Match]]:
        _, start, end = batch.in_texts(found.start, found.end)
        written = map(
            batch.written.__getitem__, map(slice, found.start.tolist(), found.end.tolist())
        )
        columns = self._words[found.word].tolist(), start, end, written, score.tolist()
        matches = [*map(_new_match, zip(*columns, strict=True))]
        return [matches[a:b] for a, b in pairwise(found.start.searchsorted(batch.written_stops))]


def checked_threshold(value: float) -> float:
    if not 1 / 10**DIGITS <= value <= 1:
        raise ZhadvError(f"The threshold must be from {1 / 10**DIGITS} to 1, not {value}.")
    return value


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _winners(found: Found, exact: int, odds: np.ndarray) -> np.ndarray:
    """The indices of the occurrences that no better one explains. The `exact` ones come first.

    An occurrence loses to a far likelier word in the same span, or to the same word in a span
    that overlaps its own.
    """
    _, span = np.unique(
        found.start * (found.end.max(initial=0) + 1) + found.end, return_inverse=True
    )
    best = np.full(len(odds), -np.inf)
    np.maximum.at(best, span, odds)
    is_kept = odds >= best[span] - RIVAL_MARGIN
    # Nearly all plain occurrences are exact ones over again.
    _, firsts = np.unique(span * (found.word.max(initial=0) + 1) + found.word, return_index=True)
    is_first = np.zeros(len(odds), bool)
    is_first[firsts] = True
    is_kept &= is_first | np.isfinite(odds)
    others = exact + np.flatnonzero(is_kept[exact:])
    others = others[np.argsort(-odds[others], kind="stable")]
    rivals = np.flatnonzero(np.isin(found.word[:exact], found.word[others]))
    taken: dict[int, set[int]] = defaultdict(set)
    order = np.r_[rivals, others]
    for at, word, start, end in zip(
        order.tolist(), *(column[order].tolist() for column in found), strict=True
    ):
        if at < exact or taken[word].isdisjoint(range(start, end)):
            taken[word].update(range(start, end))
        else:
            is_kept[at] = False
    return np.flatnonzero(is_kept)
