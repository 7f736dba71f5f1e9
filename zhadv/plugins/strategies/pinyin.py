"""Writes characters as they are read."""

from collections.abc import Iterator

from zhadv.core.components import Reading
from zhadv.core.pools import WordChange
from zhadv.core.text import is_han
from zhadv.dictionaries.sounds import toneless
from zhadv.plugins.strategies.base import WordStrategy

# The closeness of each form.
SYLLABLE = 0.72  # the rest of the word gives it away
WHOLE_WORD = 0.68  # only the sentence gives it away
INITIALS = 0.35  # many words share them
LONE_INITIAL = 0.2  # hundreds of characters share it
# The cost, in nats, of reading each form back.
SYLLABLE_COST = 2.0  # letters that spell a syllable are seldom anything else
INITIAL_COST = 7.5  # a lone letter has many other uses
OTHER_READING_COST = 2.5  # added for a character's less usual readings


class PinyinStrategy(WordStrategy):
    name = "pinyin"
    chinese_name = "拼音"
    resemblance = "spelling"
    by_sound = True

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

    def readings(self) -> Iterator[Reading]:
        dictionary = self.dictionary
        for char in filter(is_han, dictionary.characters()):
            readings = dictionary.readings(char) if dictionary.simplified(char) == char else ()
            for place, syllable in enumerate(map(toneless, readings)):
                if syllable.isascii() and not set(syllable).isdisjoint("aeiouv"):
                    extra = OTHER_READING_COST * (place > 0)
                    forms = {syllable: SYLLABLE_COST}
                    # 不 is also read fou, but an f that became 不 would make up a negation.
                    if place == 0 or char not in dictionary.negators:
                        # The restorer looks an initial up by its capital.
                        forms[syllable[0].upper()] = INITIAL_COST
                    for form, cost in forms.items():
                        yield Reading(form, char, cost + extra, self.name, self.resemblance)
