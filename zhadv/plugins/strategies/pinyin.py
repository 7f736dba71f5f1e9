"""Writes characters as they are read."""

from collections.abc import Iterator

from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import WordChange, WordStrategy

SYLLABLE, WHOLE_WORD, INITIALS, LONE_INITIAL = 0.72, 0.68, 0.35, 0.2


class PinyinStrategy(WordStrategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "pinyin")

    def needs_word(self, char: str) -> bool:
        return bool(self._banned)

    def char_changes(self, word: str, index: int) -> list[WordChange]:
        syllable = self.dictionary.syllables(word)[index]
        changes = [(index, index + 1, syllable, SYLLABLE)] if syllable else []
        if len(syllable) > 1:
            changes.append((index, index + 1, syllable[0], LONE_INITIAL))
        return changes

    def word_changes(self, word: str) -> Iterator[WordChange]:
        syllables = self.dictionary.syllables(word)
        if len(word) > 1 and all(syllables):
            yield 0, len(word), "".join(syllables), WHOLE_WORD
            yield 0, len(word), "".join(syllable[0] for syllable in syllables), INITIALS
