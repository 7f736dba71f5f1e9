"""Inserts a symbol inside a word, or after a lone character."""

from functools import lru_cache

from zhadv.core.text import is_han
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import Change, WordStrategy, is_latin

# None of them ends a sentence or joins numbers.
SYMBOLS = {"·": 0.88, "*": 0.86, "~": 0.86, "$": 0.82}


@lru_cache
def _insertions(gap: int) -> list[Change]:
    return [(gap, gap, symbol, closeness) for symbol, closeness in SYMBOLS.items()]


class NoiseStrategy(WordStrategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "noise")

    def char_changes(self, word: str, index: int) -> list[Change]:
        # After the character, unless that would be outside a word of several.
        gap = max(1, min(index + 1, len(word) - 1))
        around = word[gap - 1 : gap + 1]
        if all(map(is_han, around)) or (len(around) == 2 and all(map(is_latin, around))):
            return _insertions(gap)
        return []
