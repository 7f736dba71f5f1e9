"""Writes a character again, as a stammer or for stress."""

from zhadv.core.components import Reading
from zhadv.core.pools import WordChange
from zhadv.core.text import NUMERALS, is_han
from zhadv.plugins.strategies.base import WordStrategy, is_latin

#: The closeness of one more copy, and of two.
COPIES = {1: 0.78, 2: 0.72}


class RepeatStrategy(WordStrategy):
    name = "repeat"
    chinese_name = "叠字"

    def needs_word(self, char: str) -> bool:
        return bool(self._banned)

    def readings(self) -> list[Reading]:
        return []  # the restorer has its own rule for repeats

    def char_changes(self, word: str, index: int) -> list[WordChange]:
        char = word[index]
        if char in NUMERALS or not (is_han(char) or is_latin(char)):
            return []
        alone, doubled = self.dictionary.word(char), self.dictionary.word(char * 2)
        # 太太 and 明明 are other words than 太 and 明, but 看看 is still 看.
        is_other = alone and doubled and doubled.pos[:1] not in (alone.pos[:1], "z")
        copies = ((count, close) for count, close in COPIES.items() if count > 1 or not is_other)
        return [(index + 1, index + 1, char * count, close) for count, close in copies]
