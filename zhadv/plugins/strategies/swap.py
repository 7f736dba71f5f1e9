"""Exchanges a character with one at most two places away."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from zhadv.core.components import Reading
from zhadv.core.edits import Edit, Proposal
from zhadv.core.pools import WordChange
from zhadv.core.text import NUMERALS, Document, is_han
from zhadv.plugins.strategies.base import (
    CACHED_CHARACTERS,
    MOST_FOR_A_WORD,
    WordStrategy,
    is_latin,
)

# The closeness of each kind of swap.
INSIDE_A_WORD = 0.68  # a reader sees the word as a whole
ACROSS_WORDS = 0.52  # two words are broken
OTHER_MEANING = 0.42  # the result may be another word
TWO_APART = 0.3  # a reader has to stop and reorder
# A reader takes a word this frequent at face value.
COMMON_WORD = 20


@lru_cache(CACHED_CHARACTERS)
def _script(char: str) -> str | None:
    """None for a character that must stay where it is."""
    if is_han(char):
        return None if char in NUMERALS else "han"
    return "latin" if is_latin(char) else None


def _swapped(piece: str) -> str | None:
    """Two or three characters with their ends exchanged, if they may be."""
    script = _script(piece[0])
    movable = script and script == _script(piece[1]) == _script(piece[-1])
    return piece[::-1] if movable and piece[0].lower() != piece[-1].lower() else None


class SwapStrategy(WordStrategy):
    name = "swap"
    chinese_name = "换序"
    keeps_characters = True

    def readings(self) -> list[Reading]:
        return []  # the restorer tries swaps everywhere

    def word_changes(self, word: str) -> Iterator[WordChange]:
        for start in range(min(len(word) - 1, MOST_FOR_A_WORD // 2)):
            for end in range(start + 2, min(start + 3, len(word)) + 1):
                if new := _swapped(word[start:end]):
                    yield start, end, new, self._closeness(word, start, new)

    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        if document.unit == "word":
            return super().propose(document, edits, positions)
        return [
            sorted(self._around(document, position), key=lambda proposal: -proposal.closeness)
            for position in positions
        ]

    def _around(self, document: Document, at: int) -> Iterator[Proposal]:
        text = document.text
        spans = [(at, at + 2), (at - 1, at + 1)]
        if self.floor <= TWO_APART:
            spans += [(at, at + 3), (at - 2, at + 1)]
        for start, end in spans:
            if start < 0 or end > len(text) or not (new := _swapped(text[start:end])):
                continue
            index = document.word_at[start]
            word_start, word_end = document.word_spans[index]
            if end <= word_end:
                word, offset = document.words[index], start - word_start
                closeness = self._closeness(word, offset, new)
            else:
                word, offset = text[start:end], 0
                closeness = ACROSS_WORDS if len(new) == 2 else TWO_APART
            if document.breaks_whole_span(start, end) or not self.allows(
                word, (offset, offset + len(new), new, closeness)
            ):
                continue
            if len(new) == 2:
                yield Proposal((Edit(start, end, new, self.name),), closeness)
            else:
                first = Edit(start, start + 1, new[0], self.name)
                yield Proposal((first, Edit(end - 1, end, new[-1], self.name)), closeness)

    def _closeness(self, word: str, start: int, new: str) -> float:
        if len(new) > 2:
            return TWO_APART
        if is_latin(new):
            # A reader recognises an English word by its first letter and its length.
            return INSIDE_A_WORD if start and len(word) > 3 else OTHER_MEANING
        other = self.dictionary.word(new) if len(word) == 2 else None
        return OTHER_MEANING if other and other.frequency >= COMMON_WORD else INSIDE_A_WORD
