"""Writes a character in the other script: traditional for simplified, and the reverse."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from zhadv.core.pools import PlacedPool, WordChange
from zhadv.core.text import Document
from zhadv.dictionaries.dictionary import Candidate
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import CACHED_WORDS, closest_first
from zhadv.plugins.strategies.tables import TableStrategy

# The closeness of the form that the word takes, and of one that other words take (理發 for 理髮).
RIGHT_FORM = 0.96
WRONG_FORM = 0.45
OLDER_FORM = 0.86  # 爲 beside 為
# The older forms come first, and Taiwan's and Hong Kong's from them: one large table, not three.
TO_OLDER = "s2t"
OLDER_TO_TAIWAN = "t2tw"
OLDER_TO_HONG_KONG = "t2hk"
TO_SIMPLIFIED = "tw2s"


@cache
def _converter(conversion: str) -> Any:
    from opencc import OpenCC

    return OpenCC(conversion)


@lru_cache(CACHED_WORDS)
def converted(word: str, conversion: str) -> str:
    """`word` under one of OpenCC's conversions, character for character."""
    new = _converter(conversion).convert(word)
    return new if len(new) == len(word) else word


class TraditionalStrategy(TableStrategy):
    name = "traditional"
    chinese_name = "繁体"
    keeps_characters = True
    reading_cost = 1.0  # it is the same character

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        #: The characters whose form depends on the word, and their forms: 发, 發 and 髮.
        self._several = self.dictionary.word_list("several-forms")

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        if len(document.text) == 1:
            return self.without_context(document.text)
        return super().pools(document, position)

    def needs_word(self, char: str) -> bool:
        return char in self._several or super().needs_word(char)

    def char_changes(self, word: str, index: int) -> Sequence[WordChange]:
        char, changes = word[index], super().char_changes(word, index)
        if not (char in self._several and word.isalnum()):
            return changes
        older = converted(word, TO_OLDER)
        rated = {form[index]: OLDER_FORM for form in (older, converted(older, OLDER_TO_HONG_KONG))}
        rated[converted(older, OLDER_TO_TAIWAN)[index]] = RIGHT_FORM
        rated[converted(word, TO_SIMPLIFIED)[index]] = RIGHT_FORM
        # What is no form of the character at all is one of the user's entries.
        return closest_first(
            (start, end, form, rated.get(form, WRONG_FORM) if form in self._several else listed)
            for start, end, form, listed in changes
        )

    def _candidates(self, original: str) -> Sequence[Candidate]:
        # Simplified forms stay out of the table, or the restorer would read them as disguises.
        base = self.dictionary.simplified(original)
        simplified = [Candidate(base, RIGHT_FORM)] if base != original else []
        return [*simplified, *super()._candidates(original)]
