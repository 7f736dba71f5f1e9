"""Texts laid end to end as one array, with the units that an augmenter may edit."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from zhadv.core.text import Document, segment
from zhadv.engine.task import Attack, edit_budget

#: A word, and the index of one character in it.
Place = tuple[str, int]


def runs(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end, each item's run and its place in it."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]


def _lengths(items: Sequence[Sequence[str]]) -> np.ndarray:
    return np.fromiter(map(len, items), np.int64, len(items))


class TextBatch:
    """A line break follows each text."""

    def __init__(self, texts: Sequence[str], attack: Attack) -> None:
        self._texts = texts
        joined = "\n".join([*texts, ""])
        self.codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32)
        units = lengths = _lengths(texts)
        self.ends = (lengths + 1).cumsum() - 1
        self.starts = self.ends - lengths
        # Segmenting is the slowest step, so a text is cut into words only when one is asked for.
        self._words: list[str] = []
        self._word_at = np.full(len(self.codes), -1)
        self._place = np.zeros(len(self.codes), dtype=np.int64)

        self._locked = self._locked_slots(attack, joined)
        self.unit_starts = np.flatnonzero(
            np.strings.isalnum(self.codes.view("U1")) & ~self._locked[1::2]
        )
        self.unit_sizes = np.ones_like(self.unit_starts)
        if attack.settings.unit == "word":
            units = self._segment(np.arange(len(texts)))
            self.unit_starts = np.unique(self.unit_starts - self._place[self.unit_starts])
            self.unit_sizes = _lengths(self._words)[self._word_at[self.unit_starts]]
        self.first_unit = np.searchsorted(self.unit_starts, self.starts)
        self.open_units = np.diff(self.first_unit, append=len(self.unit_starts))
        counts, inverse = np.unique(units, return_inverse=True)
        self.budgets = np.array([edit_budget(attack.settings.rate, n) for n in counts])[inverse]

    def words_at(self, offsets: np.ndarray) -> list[Place]:
        if len(unknown := offsets[self._word_at[offsets] < 0]):
            self._segment(np.unique(np.searchsorted(self.ends, unknown)))
        words = map(self._words.__getitem__, self._word_at[offsets].tolist())
        return list(zip(words, self._place[offsets].tolist(), strict=True))

    def is_locked(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        locked = self._locked[2 * starts + (starts < ends)]
        for step in range(1, (ends - starts).max(initial=0)):
            locked |= self._locked[2 * np.minimum(starts + step, ends - 1) + 1] & (starts < ends)
        return locked

    def _segment(self, rows: np.ndarray) -> np.ndarray:
        """Returns how many words each of those texts has."""
        by_text = [segment(self._texts[row]) for row in rows.tolist()]
        words = list(chain.from_iterable(by_text))
        owners, offsets = runs((self.ends - self.starts)[rows])
        offsets += self.starts[rows][owners]
        word_at, self._place[offsets] = runs(_lengths(words))
        self._word_at[offsets] = word_at + len(self._words)
        self._words += words
        return _lengths(by_text)

    def _locked_slots(self, attack: Attack, joined: str) -> np.ndarray:
        """Slot 2i + 1 is character i, and slot 2i the gap before it."""
        locked = np.zeros(2 * len(joined) + 1, dtype=bool)
        # The user's patterns may hold ^ or match a line break, so they need one text at a time.
        apart = zip(self._texts, self.starts.tolist(), strict=True)
        for text, at in apart if attack.settings.protect else [(joined, 0)]:
            for start, end in attack.locked(Document(text, attack.settings.unit)):
                locked[2 * (at + start) + 1 : 2 * (at + end)] = True
        return locked
