"""Writes a character's reading in every spelling but plain pinyin."""

import string
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter

from zhadv.core.chunks import rotated
from zhadv.core.components import Reading
from zhadv.core.letters import stand_ins
from zhadv.core.pools import PlacedPool, Pool, WordChange
from zhadv.core.text import Document
from zhadv.dictionaries.sounds import half_blurred, toneless
from zhadv.dictionaries.spellings import with_tone_mark, zhuyin
from zhadv.plugins.strategies.base import CACHED_CHARACTERS, WordStrategy, rotation

# The closeness of each spelling.
TONE_MARKS = 0.78  # the tone narrows the choice
PLAIN_LETTERS = 0.7  # as pinyin, but a little less usual
OTHER_LETTERS = 0.62  # the letters take a moment
MISSPELT = 0.52  # the neighbours must settle it
ZHUYIN = 0.72  # for those who write traditional characters, who learnt it at school
# What evaders put between the letters, besides the space and the dot that every reading gets.
SEPARATORS = "_-·*/~|,'+"
# How often a stretched last letter is written.
STRETCHES = (2, 4)
# A slip would turn a shorter syllable into another.
SHORTEST_TO_MISTYPE = 4
# A text counts as traditional if such a character lies this near, on the same line.
SCRIPT_WINDOW = 30
# Unicode's other alphabets, by the names of their letters.
ALPHABETS = (
    "FULLWIDTH LATIN SMALL LETTER",
    "FULLWIDTH LATIN CAPITAL LETTER",
    "CIRCLED LATIN SMALL LETTER",
    "MATHEMATICAL BOLD SMALL",
    "MATHEMATICAL SANS-SERIF ITALIC SMALL",
)


@cache
def _alphabet(name: str) -> dict[int, str]:
    return {ord(c): unicodedata.lookup(f"{name} {c}") for c in string.ascii_lowercase}


def spellings(readings: Sequence[str], *, zhuyin_too: bool) -> dict[str, float]:
    """Each way to write one reading or several, with its closeness."""
    syllables = [toneless(reading) for reading in readings]
    plain, marked = "".join(syllables), "".join(map(with_tone_mark, readings))
    found = dict.fromkeys((marked, marked.capitalize(), marked.upper()), TONE_MARKS)
    spaced = " ".join(syllables)
    forms = ["".join(readings), plain.upper(), "".join(map(str.capitalize, syllables))]
    forms += [spaced, f" {spaced} ", f"({plain})", plain.replace("v", "ü")]
    found |= dict.fromkeys(forms, PLAIN_LETTERS)
    forms = [plain.translate(_alphabet(name)) for name in ALPHABETS]
    # The tone is part of the turn, so that the characters of one syllable differ too.
    turn = rotation("".join(readings))
    gaps = [*" .", *rotated(SEPARATORS, 2, turn)]
    forms += [plain.capitalize().swapcase(), *(gap.join(plain) for gap in gaps)]
    forms += [plain[:-1] + plain[-1] * count for count in STRETCHES]
    forms += _with_stand_ins(plain, turn)
    found = dict.fromkeys(_misspelt(syllables[0]) if len(syllables) == 1 else (), MISSPELT) | found
    found = dict.fromkeys(forms, OTHER_LETTERS) | found
    if zhuyin_too:
        found |= {"".join(map(zhuyin, each)): ZHUYIN for each in (readings, syllables)}
    found.pop(plain, None)
    return found


def _with_stand_ins(plain: str, turn: int) -> list[str]:
    """One spelling for each family of stand-ins. Most consonants stay, so it is still pinyin."""
    spelt = [plain] * len(stand_ins("a"))
    for letter in set(plain).intersection("aeious"):
        for family, some in enumerate(stand_ins(letter)):
            if some:
                spelt[family] = spelt[family].replace(letter, some[turn % len(some)])
    return spelt


def _misspelt(syllable: str) -> list[str]:
    """The slips of a typist and of an accent. The start still shows what was meant."""
    slips = [*half_blurred(syllable)]
    if syllable.endswith(("an", "en", "in")):
        slips.append(syllable + "g")
    if len(syllable) >= SHORTEST_TO_MISTYPE:
        slips.append(syllable[:-2] + syllable[:-3:-1])
        slips.append(syllable[0] + syllable[1:].replace("n", "m"))  # the next key
    return slips


@lru_cache(CACHED_CHARACTERS)
def _spelt(reading: str) -> list[tuple[str, float]]:
    found = spellings([reading], zhuyin_too=True) if reading else {}
    return sorted(found.items(), key=itemgetter(1), reverse=True)


@lru_cache(CACHED_CHARACTERS)
def _without_zhuyin(pool: Pool) -> Pool:
    return Pool(pool.strategy, (c for c in pool.changes if not "ㄅ" <= c[2][0] <= "ㄩ"))


class SpellingStrategy(WordStrategy):
    name = "spelling"
    chinese_name = "拼音变体"
    tried_first = True
    resemblance = "spelling"
    by_sound = True

    def needs_word(self, char: str) -> bool:
        return bool(self._banned)

    def readings(self) -> list[Reading]:
        return []  # the restorer folds every spelling into plain pinyin

    def char_changes(self, word: str, index: int) -> list[WordChange]:
        found = _spelt(self.dictionary.toned(word)[index])
        return [(index, index + 1, form, closeness) for form, closeness in found]

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        pools = super().pools(document, position)
        if self._is_traditional(document.text, document.spans[position][0]):
            return pools
        return [(at, _without_zhuyin(pool)) for at, pool in pools]

    def _is_traditional(self, text: str, at: int) -> bool:
        before = text[max(at - SCRIPT_WINDOW, 0) : at].rpartition("\n")[2]
        after = text[at : at + SCRIPT_WINDOW].partition("\n")[0]
        return self.dictionary.has_traditional(before + after)
