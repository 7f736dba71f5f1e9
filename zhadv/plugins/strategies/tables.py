"""The base of the strategies that look their candidates up in a dictionary table."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod

from zhadv.core.pools import PlacedPool, Pool, WordChange
from zhadv.core.text import LONGEST_WORD, Document
from zhadv.dictionaries.dictionary import Candidate
from zhadv.dictionaries.sounds import blurred, toneless
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import (
    CACHED_CHARACTERS,
    WordStrategy,
    closest_first,
    narrowed,
)

# A table's phrase may span this many words of the text.
WORDS_IN_A_PHRASE = 3


class TableStrategy(WordStrategy):
    """Replaces a character, word or phrase with its candidates in the table `name`.

    Example:
        class EmojiStrategy(TableStrategy):
            name = "emoji"
    """

    #: Whether an entry for a character applies inside a longer word too.
    inside_words = True

    def __init__(self, context: Context, name: str | None = None) -> None:
        super().__init__(context)
        self.name = name or self.name
        self._originals = self.dictionary.originals(self.name)
        self._phrase_starts = {original[0] for original in self._originals if len(original) > 1}
        # Shared by all the words that hold a character, which keeps the cache of words small.
        self._placed = lru_cache(CACHED_CHARACTERS)(self._changes_at)
        self._in_any_word = lru_cache(CACHED_CHARACTERS)(self._pool_in_any_word)

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        text = document.text
        if self.by_sound and len(text) == 1:
            return self.without_context(text)
        if document.unit == "char" and (pool := self._in_any_word(text[position])):
            return [(position, pool)]
        pools = super().pools(document, position)
        if document.unit == "word" or text[position] not in self._phrase_starts:
            return pools
        if not (phrases := list(self._phrase_changes(document, position))):
            return pools
        ((at, pool),) = pools
        own = ((at + start, at + end, new, close) for start, end, new, close in pool.changes)
        # 很好 → 挺好 narrows to an edit that 很 alone has too.
        distinct = {change[:3]: change for change in (*own, *phrases)}
        return [(0, Pool(self.name, closest_first(distinct.values())))]

    def without_context(self, char: str) -> list[PlacedPool]:
        """For a text of one character, where every reading is as good as another."""
        changes = ((0, 1, *found) for found in self._candidates(char))
        return [(0, Pool(self.name, (change for change in changes if self.allows(char, change))))]

    def needs_word(self, char: str) -> bool:
        if char in self._phrase_starts or self._banned:
            return True
        return not self.inside_words and char in self._originals

    def char_changes(self, word: str, index: int) -> Sequence[WordChange]:
        if len(word) > 1 and not self.inside_words:
            return ()
        syllable = self.dictionary.syllables(word)[index] if self._by_reading(word[index]) else None
        return self._placed(word[index], index, syllable)

    def word_changes(self, word: str) -> Iterator[WordChange]:
        if len(word) == 1:
            return
        if word in self._originals:
            yield from (narrowed(word, *found) for found in self._candidates(word))
        # A longer word is unreadable once all its characters are replaced.
        if self.inside_words and len(word) <= LONGEST_WORD:
            yield from self.whole_word(word)

    def whole_word(self, word: str) -> list[WordChange]:
        """Every character that can be, replaced with its closest candidate."""
        return self.combined(word, [self.closest(word, i, 1) for i in range(len(word))])

    def combined(self, word: str, choices: Sequence[Sequence[Candidate]]) -> list[WordChange]:
        """Each way to take one of the `choices` for every character that has any."""
        if sum(map(bool, choices)) < 2:
            return []
        options = (found or [Candidate(c, 1.0)] for c, found in zip(word, choices, strict=True))
        return closest_first(
            narrowed(word, "".join(c.text for c in chosen), prod(c.closeness for c in chosen))
            for chosen in product(*options)
        )

    def closest(self, word: str, index: int, count: int) -> list[Candidate]:
        return [Candidate(*change[2:]) for change in self.char_changes(word, index)[:count]]

    def _by_reading(self, char: str) -> bool:
        return self.by_sound and len(self.dictionary.readings(char)) > 1

    def _pool_in_any_word(self, char: str) -> Pool | None:
        """None for the few characters whose disguises depend on their word."""
        if self.needs_word(char) or self._by_reading(char):
            return None
        return Pool(self.name, self._changes_by_char(char, 0))

    def _changes_at(self, char: str, index: int, syllable: str | None) -> list[WordChange]:
        found = self._candidates_read_as(char, syllable) if syllable else self._candidates(char)
        return [(index, index + 1, text, closeness) for text, closeness in found]

    def _candidates(self, original: str) -> Sequence[Candidate]:
        if original in self._originals:
            return self.dictionary.candidates(self.name, original)
        # Traditional text borrows the candidates of the simplified form, which sounds the same.
        if self.by_sound and (base := self.dictionary.simplified(original)) in self._originals:
            return [c for c in self.dictionary.candidates(self.name, base) if c.text != original]
        return ()

    def _candidates_read_as(self, char: str, syllable: str) -> list[Candidate]:
        syllables = [toneless(reading) for reading in self.dictionary.readings(char)]

        def suits(candidate: Candidate) -> bool:
            sounds = [toneless(reading) for reading in self.dictionary.readings(candidate.text)]

            def likeness(syllable: str) -> tuple[bool, bool, bool]:
                near = blurred(syllable) in map(blurred, sounds)
                return syllable in sounds[:1], syllable in sounds, near

            return likeness(syllable) >= max(map(likeness, syllables))

        return [c for c in self._candidates(char) if c.closeness >= self.floor and suits(c)]

    def _phrase_changes(self, document: Document, position: int) -> Iterator[WordChange]:
        """For the word, or the few words, that start at a character. Offsets are the text's."""
        first = document.word_at[position]
        spans = document.word_spans[first : first + WORDS_IN_A_PHRASE]
        for _, stop in spans if spans[0][0] == position else ():
            phrase = document.text[position:stop]
            listed = len(phrase) > 1 and phrase in self._originals
            if listed and not document.breaks_whole_span(position, stop):
                for candidate in self._candidates(phrase):
                    start, end, new, close = change = narrowed(phrase, *candidate, keep_start=True)
                    if self.allows(phrase, change):
                        yield position + start, position + end, new, close
