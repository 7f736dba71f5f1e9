"""Inserts a symbol inside a word, or after a lone character."""

from functools import lru_cache

from zhadv.core.components import Reading
from zhadv.core.pools import WordChange
from zhadv.core.text import is_han
from zhadv.plugins.strategies.base import WordStrategy, is_latin

SYMBOLS = {"·": 0.88, "*": 0.86, "~": 0.86, "～": 0.86, "$": 0.82, "^": 0.8, "★": 0.8, "#": 0.8}
# Between words these would read as punctuation, and could change the sense.
INSIDE_ONLY = {
    ".": 0.8,
    "_": 0.8,
    "-": 0.8,
    "/": 0.78,
    "、": 0.76,
    "，": 0.7,
    "！": 0.7,
    "？": 0.66,
}


@lru_cache
def _insertions(gap: int, inside: bool) -> list[WordChange]:
    symbols = SYMBOLS | INSIDE_ONLY if inside else SYMBOLS
    return [(gap, gap, symbol, closeness) for symbol, closeness in symbols.items()]


class NoiseStrategy(WordStrategy):
    name = "noise"
    chinese_name = "插入符号"

    def readings(self) -> list[Reading]:
        return []  # the restorer can drop any symbol, not only these

    def needs_word(self, char: str) -> bool:
        return is_latin(char) or bool(self._banned)

    def char_changes(self, word: str, index: int) -> list[WordChange]:
        # After the character, unless that would be outside a word of several.
        gap = max(1, min(index + 1, len(word) - 1))
        around = word[gap - 1 : gap + 1]
        if all(map(is_han, around)):
            return _insertions(gap, gap < len(word))
        return _insertions(gap, False) if len(around) == 2 and all(map(is_latin, around)) else []
