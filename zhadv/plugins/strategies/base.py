"""What the strategies share: working out a word's disguises once."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter

from zhadv.core.edits import Edit, apply_edits
from zhadv.core.pools import PlacedPool, Pool, PooledStrategy, WordChange
from zhadv.core.text import Document
from zhadv.plugins.context import Context

# Few enough that memory levels off early in a long run. Frequent words stay in.
CACHED_WORDS = 1 << 12
CACHED_CHARACTERS = 1 << 13
# Disguises of single characters in one word, so that a long word does not swamp a search.
MOST_FOR_A_WORD = 24


def is_latin(char: str) -> bool:
    return char.isascii() and char.isalpha()


def narrowed(old: str, new: str, closeness: float, *, keep_start: bool = False) -> WordChange:
    """The change from `old` to `new`, less the ends that they share."""
    start, end, new_end = 0, len(old), len(new)
    while min(end, new_end) > 1 and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    while not keep_start and start + 1 < min(end, new_end) and old[start] == new[start]:
        start += 1
    return start, end, new[start:new_end], closeness


def closest_first(changes: Iterable[WordChange]) -> list[WordChange]:
    return sorted(changes, key=itemgetter(3), reverse=True)


def rotation(text: str) -> int:
    """A number that depends on `text` alone, for choosing a share of a large family."""
    return zlib.crc32(text.encode())


class WordStrategy(PooledStrategy):
    """A strategy whose disguises depend on the word alone, and so are worked out once a word.

    A subclass gives `char_changes`, `word_changes` or both.

    Example:
        class Brackets(WordStrategy):
            name = "brackets"

            def char_changes(self, word, index):
                return [(index, index + 1, f"[{word[index]}]", 0.8)]
    """

    #: Whether its disguises depend on how a character is read there.
    by_sound = False

    def __init__(self, context: Context) -> None:
        self.dictionary = context.dictionary
        # The engine would drop what is below this, so it is not made in the first place.
        self.floor = context.settings.min_closeness or 0.0
        self._banned = self.dictionary.banned
        self._banned_originals = {original for original, _ in self._banned}
        self._by_char = lru_cache(CACHED_CHARACTERS)(self._pool_of_char)
        self._shared = lru_cache(CACHED_CHARACTERS)(self._pool_of)
        self._by_word = lru_cache(CACHED_WORDS)(self._pool_of_word)

    def char_changes(self, word: str, index: int) -> Sequence[WordChange]:
        """The ways to disguise one character of `word`, closest first."""
        return ()

    def word_changes(self, word: str) -> Iterable[WordChange]:
        """The ways to disguise `word` as a whole, used when the unit is the word."""
        return ()

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        by_char = document.unit == "char"
        words, index = document.words, document.word_at[position] if by_char else position
        at = document.word_spans[index][0]
        if self.by_sound and (phrase := self.dictionary.phrase_around(words, index)):
            return [(at - phrase[1], self._by_char(*phrase))]
        word = words[index]
        return [(at, self._by_char(word, position - at) if by_char else self._by_word(word))]

    def allows(self, text: str, change: WordChange) -> bool:
        """False if the user banned the change itself, or what it makes of `text`."""
        start, end, new, _ = change
        if (text[start:end], new) in self._banned:
            return False
        return text not in self._banned_originals or (
            (text, apply_edits(text, [Edit(start, end, new, self.name)])) not in self._banned
        )

    def _kept(self, word: str, changes: Sequence[WordChange]) -> Sequence[WordChange]:
        close = [change for change in changes if change[3] >= self.floor]
        return [change for change in close if self.allows(word, change)] if self._banned else close

    def _changes_by_char(self, word: str, index: int) -> Sequence[WordChange]:
        return self._kept(word, self.char_changes(word, index))

    def _pool_of_char(self, word: str, index: int) -> Pool:
        if self._banned:
            return Pool(self.name, self._changes_by_char(word, index))
        # A character has the same changes in most of its words, so they share one pool.
        return self._shared(tuple(self.char_changes(word, index)))

    def _pool_of(self, changes: Sequence[WordChange]) -> Pool:
        return Pool(self.name, self._kept("", changes))

    def _pool_of_word(self, word: str) -> Pool:
        # Each character gets its share of the places, so that none is left without a disguise.
        share = max(1, MOST_FOR_A_WORD // len(word)) if len(word) > 1 else None
        indices = range(min(len(word), MOST_FOR_A_WORD))
        by_char = [self._changes_by_char(word, index)[:share] for index in indices]
        distinct: dict[tuple[int, int, str], WordChange] = {}
        for change in closest_first(chain(self._kept(word, [*self.word_changes(word)]), *by_char)):
            distinct.setdefault(change[:3], change)
        return Pool(self.name, distinct.values())
