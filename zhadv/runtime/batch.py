"""Texts end to end, folded, and as arrays."""

from collections.abc import Sequence

import numpy as np

from zhadv.core.edits import apply_edits
from zhadv.runtime.arrays import as_columns, covered, joined, span_sums
from zhadv.runtime.folding import EMOJI, CharacterFolder, emoji_key
from zhadv.runtime.tokens import TOKENS, code_points

SEPARATOR = "\n\n"


class Batch:
    """Texts with separators around each. Offsets are into the folded `text`, unless it is said."""

    def __init__(self, texts: Sequence[str], folding: CharacterFolder) -> None:
        self.texts = texts
        #: The texts before folding, and the offset there at which each one's separator stops.
        self.written = SEPARATOR.join(["", *texts, ""])
        self.written_stops = (np.array([0, *map(len, texts)]) + len(SEPARATOR)).cumsum()
        self.folds = folding.folds(self.written)
        self.text = apply_edits(self.written, self.folds)
        start, end, size = as_columns([(f.start, f.end, len(f.replacement)) for f in self.folds], 3)
        sizes = 1 - covered(len(self.written), start, end)
        sizes[start] = size
        #: For each offset, that in `written`; and the other way round.
        self.written_at = joined(np.arange(len(sizes)).repeat(sizes), len(sizes))
        self.folded_at = joined(0, sizes.cumsum())
        #: Each emoji's key, by its offset.
        self.emoji = {
            int(self.folded_at[fold.start]): emoji_key(self.written[fold.start : fold.end])
            for fold in self.folds
            if fold.replacement == EMOJI
        }
        self.codes = code_points(self.text)
        self.tokens = TOKENS[self.codes]
        self.offsets = np.arange(len(self.text))
        stops = self.folded_at[self.written_stops]
        sizes = stops - joined(0, stops[:-1])
        #: For each offset, the index of its text, and where that starts and its separator stops.
        self.owner = np.arange(-1, len(texts)).repeat(sizes)
        self.first, self.stop = (stops - sizes).repeat(sizes), stops.repeat(sizes)
        self.is_separator = self.offsets >= self.stop - len(SEPARATOR)
        self._reaches: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def sums(self, values: np.ndarray, reach: int) -> np.ndarray:
        """For each offset, the sum of the values within `reach` of it in the same text."""
        if reach not in self._reaches:
            start = np.maximum(self.offsets - reach, self.first)
            self._reaches[reach] = start, np.minimum(self.offsets + reach + 1, self.stop)
        return span_sums(values, *self._reaches[reach])

    def in_texts(
        self, start: np.ndarray, end: np.ndarray
    ) -> tuple[list[int], list[int], list[int]]:
        """For spans of `written`: the index of each one's text, and its start and end there."""
        owner = self.written_stops.searchsorted(start, "right") - 1
        first = self.written_stops[owner]
        return owner.tolist(), (start - first).tolist(), (end - first).tolist()
