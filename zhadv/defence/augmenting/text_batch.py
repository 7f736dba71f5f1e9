"""Texts laid end to end as one array, with the units that an augmenter may edit."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from zhadv.core.slots import locked_slots, slot_bounds
from zhadv.core.text import Document, segment
from zhadv.engine.task import Attack, edit_budget
from zhadv.runtime.arrays import ranges

#: A word, and the index of one character in it.
Place = tuple[str, int]


def places_in_runs(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end, each item's run and its place in it."""
    return ranges(np.zeros_like(lengths), lengths)[:2]


def _lengths(items: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int64, len(items))


def _distinct(offsets: np.ndarray) -> np.ndarray:
    """As `np.unique`, which is slower for these small numbers and imports much on first use."""
    return np.flatnonzero(np.bincount(offsets))


class TextBatch:
    """A line break follows each text."""

    def __init__(self, texts: Sequence[str], attack: Attack) -> None:
        joined = "\n".join([*texts, ""])
        self.codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
        self.document = cache(lambda row: Document(texts[row], attack.settings.unit))
        units = lengths = _lengths(texts)
        self.ends = (lengths + 1).cumsum() - 1
        self.starts = self.ends - lengths
        is_letter = np.strings.isalnum(self.codes.view("U1"))
        # Segmenting is the slowest step, so a clause is cut only when a word of it is asked for.
        # No word holds a line break, or a symbol from outside ASCII.
        breaks = ~is_letter & ((self.codes > 127) | (self.codes == ord("\n")))
        self._clause_bounds = np.append(0, np.flatnonzero(breaks) + 1)
        self._words: list[str] = []
        self._word_at = np.full(len(self.codes), -1)
        self._place = np.zeros(len(self.codes), dtype=np.int64)

        self._locked = self._locked_slots(attack, texts, joined)
        self.unit_starts = np.flatnonzero(is_letter & ~self._locked[1::2])
        self.unit_sizes = np.ones_like(self.unit_starts)
        if attack.settings.unit == "word":
            self._segment(np.arange(len(self._clause_bounds) - 1))
            word_starts = np.flatnonzero(self._place == 0)
            units = word_starts.searchsorted(self.ends) - word_starts.searchsorted(self.starts)
            self.unit_starts = _distinct(self.unit_starts - self._place[self.unit_starts])
            self.unit_sizes = _lengths(self._words)[self._word_at[self.unit_starts]]
        self.first_unit = np.searchsorted(self.unit_starts, self.starts)
        self.open_units = np.diff(self.first_unit, append=len(self.unit_starts))
        counts, inverse = np.unique(units, return_inverse=True)
        self.budgets = np.array([edit_budget(attack.settings.rate, n) for n in counts])[inverse]

    def words_at(self, offsets: np.ndarray) -> list[Place]:
        if len(unknown := offsets[self._word_at[offsets] < 0]):
            self._segment(_distinct(self._clause_bounds.searchsorted(unknown, "right") - 1))
        words = map(self._words.__getitem__, self._word_at[offsets].tolist())
        return list(zip(words, self._place[offsets].tolist(), strict=True))

    def is_locked(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        first, stop = slot_bounds(starts, ends)
        locked = self._locked[first]
        for step in range(2, (stop - first).max(initial=0), 2):
            locked |= self._locked[np.minimum(first + step, stop - 1)]
        return locked

    def _segment(self, clauses: np.ndarray) -> None:
        starts = self._clause_bounds[clauses]
        _, offsets, _ = ranges(starts, self._clause_bounds[clauses + 1] - starts)
        words = segment(self.codes[offsets].tobytes().decode("utf-32-le"))
        word_at, self._place[offsets] = places_in_runs(_lengths(words))
        self._word_at[offsets] = word_at + len(self._words)
        self._words += words

    def _locked_slots(self, attack: Attack, texts: Sequence[str], joined: str) -> np.ndarray:
        # The user's patterns may hold ^ or match a line break, so they need one text at a time.
        apart = zip(texts, self.starts.tolist(), strict=True)
        spans = (
            (at + start, at + end)
            for text, at in (apart if attack.settings.protect else [(joined, 0)])
            for start, end in attack.locked(Document(text, attack.settings.unit))
        )
        locked = np.frombuffer(locked_slots(len(joined), spans), bool)
        # Beside a digit, most insertions would be a sign or a unit.
        digits = np.flatnonzero(np.strings.isdigit(self.codes.view("U1")))
        locked[2 * digits] = locked[2 * digits + 2] = True
        return locked
