"""Disguises every character of a word at once, as evaders do with the word that a filter seeks."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from zhadv.core.components import Reading
from zhadv.core.pools import WordChange
from zhadv.core.text import LONGEST_WORD, is_han
from zhadv.engine.constraints.legibility import FAMILIAR_FREQUENCY
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.base import CACHED_WORDS, WordStrategy, closest_first
from zhadv.plugins.strategies.characters import HomophoneStrategy, MartianStrategy, SplitStrategy
from zhadv.plugins.strategies.pinyin import INITIALS, WHOLE_WORD
from zhadv.plugins.strategies.rebus import RebusStrategy
from zhadv.plugins.strategies.spelling import spellings
from zhadv.plugins.strategies.traditional import TraditionalStrategy

# The closeness of initials that bring one word to mind (wx), and of one initial that does (微x).
KNOWN_INITIALS = 0.55
ONE_INITIAL = 0.52
# What is left of the hardest character's closeness when no intact neighbour helps the reader.
WITHOUT_NEIGHBOURS = 0.8
# What is left of that in a word too rare to come to mind: 片警 as 骗景.
IN_A_RARE_WORD = 0.65
# The tables that a word is rewritten from, and how many of each character's candidates are used.
TABLES = {
    TraditionalStrategy: 1,
    HomophoneStrategy: 2,
    MartianStrategy: 1,
    SplitStrategy: 1,
    RebusStrategy: 1,
}


class WholeWordStrategy(WordStrategy):
    """Under `--unit char` each character of the word offers these, at the cost of them all."""

    name = "whole"
    chinese_name = "整词伪装"
    in_augment = False  # it would have every text segmented, at several times the cost

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tables = [(kind(context), count) for kind, count in TABLES.items()]
        self._known_by_initials = self.dictionary.word_list("known-by-initials")
        self._forms = lru_cache(CACHED_WORDS)(self._find_forms)

    def readings(self) -> list[Reading]:
        return []  # each character is read back by its own strategy

    def char_changes(self, word: str, index: int) -> Sequence[WordChange]:
        if not (1 < len(word) <= LONGEST_WORD and all(map(is_han, word))):
            return ()
        changes = self._forms(word).copy()
        syllable = self.dictionary.syllables(word)[index]
        if len(syllable) > 1 and self._is_known(f"{word} {index}"):
            letters = (syllable[0], syllable[0].upper())
            changes += [(index, index + 1, letter, ONE_INITIAL) for letter in letters]
        return closest_first(changes)

    def _find_forms(self, word: str) -> list[WordChange]:
        found = dict(self._rewritten(word)) | dict(self._spelt(word))
        return [(0, len(word), new, closeness) for new, closeness in found.items()]

    def _spelt(self, word: str) -> Iterator[tuple[str, float]]:
        syllables = self.dictionary.syllables(word)
        if not all(syllables):
            return
        yield "".join(syllables), WHOLE_WORD
        traditional = self.dictionary.has_traditional(word)
        for form, closeness in spellings(
            self.dictionary.toned(word), zhuyin_too=traditional
        ).items():
            yield form, closeness * WITHOUT_NEIGHBOURS
        initials = "".join(syllable[0] for syllable in syllables)
        for form in (initials, initials.upper()):
            yield form, KNOWN_INITIALS if self._is_known(word) else INITIALS

    def _is_known(self, entry: str) -> bool:
        return "".join(map(self.dictionary.simplified, entry)) in self._known_by_initials

    def _rewritten(self, word: str) -> Iterator[tuple[str, float]]:
        listed = self.dictionary.word("".join(map(self.dictionary.simplified, word)))
        familiar = (listed and listed.frequency >= FAMILIAR_FREQUENCY) or self._is_known(word)
        unaided = WITHOUT_NEIGHBOURS ** (len(word) - 1) * (1 if familiar else IN_A_RARE_WORD)
        for table, count in self._tables:
            choices = [table.closest(word, index, count) for index in range(len(word))]
            for chosen in zip(*choices, strict=False):
                new = "".join(candidate.text for candidate in chosen)
                # 意愿 as 一元 would be read as that other word.
                if table.keeps_characters or not self.dictionary.word(new):
                    left = 1 if table.keeps_characters else unaided
                    yield new, left * min(each.closeness for each in chosen)
