"""Writes a word as the user has caught someone writing it."""

from collections import defaultdict
from collections.abc import Iterator

from zhadv.core.pools import PlacedPool, Pool, PooledStrategy, WordChange
from zhadv.core.text import Document
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import closest_first, narrowed

# The closeness of each kind. Someone wrote them to be understood.
CAUGHT_WORD = 0.8
CAUGHT_CHARACTER = 0.7  # taken out of the word that it was caught in


class PairsStrategy(PooledStrategy):
    name = "pairs"
    chinese_name = "真实变体"
    by_default = False
    in_dict = False
    needs_pairs = True

    def __init__(self, context: Context) -> None:
        from zhadv.defence.restoring.aligning import learnt_disguises

        self._forms: dict[str, list[tuple[str, float]]] = defaultdict(list)
        #: By first character, so that a text costs the same however many pairs there are.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for original, form, _, is_part in learnt_disguises(context.pairs, context.dictionary):
            self._forms[original].append((form, CAUGHT_CHARACTER if is_part else CAUGHT_WORD))
            self._lengths[original[0]].add(len(original))

    def needs_word(self, char: str) -> bool:
        return max(self._lengths.get(char, [0])) > 1

    def pools(self, document: Document, position: int) -> list[PlacedPool]:
        found = dict.fromkeys(self._changes(document, position))
        return [(0, Pool(self.name, closest_first(found)))]

    def _changes(self, document: Document, position: int) -> Iterator[WordChange]:
        text = document.text
        for at in range(*document.spans[position]):
            for length in sorted(self._lengths.get(text[at], ())):
                original = text[at : at + length]
                for form, closeness in self._forms.get(original, ()):
                    start, end, new, _ = narrowed(original, form, closeness, keep_start=True)
                    yield at + start, at + end, new, closeness
