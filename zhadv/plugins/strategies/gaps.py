"""The base of the strategies that insert something in any gap of a text."""

import math
import sys
from copy import copy
from functools import lru_cache

from zhadv.core.components import Reading
from zhadv.core.pools import PlacedPool, Pool, PooledStrategy, WordChange
from zhadv.core.text import Document
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import is_latin, rotation

# How many different shares of its families a strategy offers. A prime, so that shares differ.
TURNS = 101
# In one gap, for `augment`, which works out every character's candidates before it starts.
MOST_TO_DRAW_FROM = 10


class GapStrategy(PooledStrategy):
    """A unit owns the gap after it, and the one before it if no editable unit does.

    A subclass gives `insertions`. Which share of a large family a gap gets depends on the
    characters around it, so a whole text covers the family.
    """

    edits_symbols = True
    in_dict = False
    _most = sys.maxsize

    def __init__(self, context: Context) -> None:
        self._insertions = lru_cache(None)(self._changes)
        self._share_of = lru_cache(None)(self._pool)

    def insertions(self, turn: int, beside_latin: bool) -> dict[str, float]:
        """What to insert on this `turn`, with its closeness."""
        raise NotImplementedError

    def for_drawing(self) -> "GapStrategy":
        few = copy(self)
        few._most = MOST_TO_DRAW_FROM
        return few

    def needs_word(self, char: str) -> bool:
        return False

    def readings(self) -> list[Reading]:
        return []  # the restorer has its own rules for dropping what was inserted

    def pools(self, document: Document, position: int) -> list[PlacedPool]:
        start, end = document.spans[position]
        gaps = [end] if end - start == 1 else [start + (end - start) // 2, end]
        if start == 0 or document.breaks_whole_span(start - 1, start - 1):
            gaps.append(start)
        found = []
        for gap in gaps:
            around = document.text[max(gap - 1, 0) : gap + 1]
            share, turn = divmod(rotation(around), TURNS)
            beside_latin = any(map(is_latin, around))
            count = len(self._insertions(turn, beside_latin))
            # A word has two gaps to offer, and should not offer twice as much.
            most = min(self._most, count // 2 if start < gap < end else count)
            step = math.ceil(count / max(most, 1)) or 1
            found.append((gap, self._share_of(turn, beside_latin, share % step, step)))
        return found

    def _pool(self, turn: int, beside_latin: bool, first: int, step: int) -> Pool:
        return Pool(self.name, self._insertions(turn, beside_latin)[first::step])

    def _changes(self, turn: int, beside_latin: bool) -> list[WordChange]:
        found = sorted(self.insertions(turn, beside_latin).items(), key=lambda item: -item[1])
        return [(0, 0, added, closeness) for added, closeness in found]
