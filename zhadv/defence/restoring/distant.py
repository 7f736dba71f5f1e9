"""Learns the likenesses that are too faint for a restorer, but enough to confirm a listed word.

A restorer chooses among all characters, so it keeps a few close readings of each form. A matcher
knows which word it wants, and the word's other characters vouch for a distant reading.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from zhadv.builders.characters import RADICAL_FAMILY, read_parts
from zhadv.builders.glyphs import Glyphs
from zhadv.builders.lexicon import COMMON
from zhadv.defence.restoring.channel import ReadingTable
from zhadv.defence.restoring.sounds import Sounds
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.dictionaries.sounds import blurred, toneless
from zhadv.runtime.channel import WIDTH
from zhadv.runtime.matching.readings import DistantReadings
from zhadv.runtime.tokens import CODES, LATIN, NAT, TOKENS

# Costs are in nats, on the restorer's scale, where a common homophone costs about 8.
SAME_GLYPH = 5.0
#: Added as the likeness of two glyphs falls from 1 to 0, and for the log of its rank.
BY_UNLIKENESS = 8.0
BY_RANK = 1.0
SHARED_PART = 10.5
#: A reader who does not know a character reads its phonetic half: 圩 as 于.
SOUND_OF_A_PART = 12.0
#: The two syllables differ by a puff of air, or by one more slip of an accent.
LOOSE_SOUND = 13.0
SYMBOL_NAME = 5.0
LETTER_NAME = 6.0
#: Each form keeps this many look-alikes, if they are at least this alike.
LOOK_ALIKES = 10
LEAST_LIKENESS = 0.5
#: Glyphs compared at a time, which bounds the memory.
COMPARED_AT_ONCE = 2_000
#: Kana and Zhuyin, which pass for simple Han characters.
_OTHER_SCRIPTS = range(0x3041, 0x3130)
_ASPIRATED = str.maketrans("ptkqcr", "bdgjzl")
#: Model-written. A symbol and what is drawn like it, then the characters that it is read out as.
SYMBOL_NAMES = {
    **{"+＋十┼╋╈✚": "加", "×✕": "叉乘", "÷": "除", "=＝": "等"},
    **{"¥￥": "元钱", "$＄": "刀钱", "♂": "男", "♀": "女", "★☆": "星", "♡": "心"},
}
#: Model-written. How Chinese speakers say the name of each letter, where that is one syllable.
LETTER_NAMES = {
    **{"a": "ei", "b": "bi", "c": "xi", "d": "di", "e": "yi", "g": "ji", "i": "ai", "j": "jie"},
    **{"k": "kai", "n": "en", "o": "ou", "p": "pi", "q": "qiu kou", "r": "a", "t": "ti"},
    **{"u": "you", "v": "wei", "x": "cha", "y": "wai", "z": "zei"},
}

#: A form's code, the code of a character or the number of a syllable, and the cost in nats.
Line = tuple[int, int, float]


def distant_readings(dictionary: Dictionary, table: ReadingTable) -> DistantReadings:
    """`table` has all the readings that a restorer chooses its own from."""
    numbers = Sounds(dictionary, [0.0] * CODES).numbers
    named = (
        (ord(symbol), ord(char), SYMBOL_NAME)
        for symbols, chars in SYMBOL_NAMES.items()
        for symbol in symbols
        for char in chars
    )
    banned = {(ord(form), ord(char)) for char, form in dictionary.banned if len(char + form) == 2}
    characters = [*_look_alikes(), *_sharing_a_part(), *_left_out(table), *named]
    sounds = [(form, numbers[s], cost) for form, s, cost in _sounds(dictionary) if s in numbers]
    allowed = [line for line in characters if line[:2] not in banned]
    # An entry is a word, with the index of a character if only that one's initial is known.
    abbreviated = {entry.split()[0] for entry in dictionary.word_list("known-by-initials")}
    return DistantReadings(_packed(allowed), _packed(sounds), sorted(abbreviated))


def _packed(lines: list[Line]) -> np.ndarray:
    return np.rint(np.array(lines) * [1, 1, NAT]).clip(0).astype(np.uint16)


def _look_alikes() -> Iterator[Line]:
    glyphs, common = Glyphs(), sorted(COMMON)
    others = map(chr, [*np.flatnonzero(TOKENS > LATIN).tolist(), *_OTHER_SCRIPTS])
    forms = [*common, *(form for form in others if form not in COMMON and glyphs.has(form))]
    vectors = glyphs.vectors(forms)
    for first in range(0, len(forms), COMPARED_AT_ONCE):
        likeness = vectors[first : first + COMPARED_AT_ONCE] @ vectors[: len(common)].T
        nearest = np.argpartition(-likeness, LOOK_ALIKES)[:, :LOOK_ALIKES]
        alike = np.take_along_axis(likeness, nearest, 1)
        for form, chars, values in zip(
            forms[first:], nearest.tolist(), alike.tolist(), strict=False
        ):
            ranked = sorted(zip(values, chars, strict=True), reverse=True)
            for rank, (value, char) in enumerate((r for r in ranked if common[r[1]] != form), 1):
                if value >= LEAST_LIKENESS:
                    cost = SAME_GLYPH + BY_UNLIKENESS * (1 - value) + BY_RANK * np.log(rank)
                    yield ord(form), ord(common[char]), cost


def _families() -> dict[str, list[str]]:
    """The characters that hold each part, unless it is a radical. A part holds itself."""
    families = defaultdict(list)
    for char, (_, *halves) in read_parts().items():
        for half in set(halves):
            families[half].append(char)
    return {
        part: [*chars, part] if len(part) == 1 and ord(part) < CODES else chars
        for part, chars in families.items()
        if len(COMMON.intersection(chars)) < RADICAL_FAMILY / 2
    }


def _sharing_a_part() -> Iterator[Line]:
    for family in _families().values():
        for char in sorted(COMMON.intersection(family)):
            yield from ((ord(form), ord(char), SHARED_PART) for form in family if form != char)


def _left_out(table: ReadingTable) -> Iterator[Line]:
    """The readings of the characters that have more than a channel's row holds."""
    is_full = np.bincount(table.cells[:, 0]) >= WIDTH
    for row, token, cost, _ in table.cells[is_full[table.cells[:, 0]]].tolist():
        if len(form := table.forms[row]) == 1 and 0x80 <= ord(form) < CODES - 1:
            yield ord(form), token, cost / NAT


def _sounds(dictionary: Dictionary) -> Iterator[tuple[int, str, float]]:
    usual = {
        char: toneless(readings[0])
        for char in dictionary.characters()
        if ord(char) < CODES and (readings := dictionary.readings(char))
    }
    alike = defaultdict(list)
    for syllable in sorted(set(usual.values())):
        alike[_loosened(syllable)].append(syllable)
    for char, syllable in usual.items():
        yield from ((ord(char), other, LOOSE_SOUND) for other in alike[_loosened(syllable)])
    for part, family in _families().items():
        if part in COMMON and part in usual:
            yield from ((ord(char), usual[part], SOUND_OF_A_PART) for char in family)
    for letter, names in LETTER_NAMES.items():
        yield from ((ord(letter), name, LETTER_NAME) for name in names.split())


def _loosened(syllable: str) -> str:
    near = blurred(syllable)
    return near[0].translate(_ASPIRATED) + near[1:]
