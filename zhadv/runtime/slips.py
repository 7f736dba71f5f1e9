"""Finds the syllable that garbled pinyin stands for: h40, xiii, fagn, zhuamg, how."""

import re
from collections.abc import Container, Iterator
from itertools import chain, product

from zhadv.core.letters import LEET

#: The letters that each mark may stand for.
LEET_LETTERS = {mark: letter for letter, marks in LEET.items() for mark in marks} | {"1": "il"}
#: A longer run of letters is more than one syllable, even if it is stretched.
LONGEST_GARBLED = 10
#: A slip would turn a shorter word into nearly any syllable.
SHORTEST_SLIP = 3
#: One wrong letter is mended only in a word this long.
SHORTEST_WRONG_LETTER = 4
#: How English spells the sound of a final, as in how, way and my.
ENGLISH_ENDINGS = {
    **{"ow": ("ao", "ou"), "ay": ("ei",), "ey": ("ei",), "ye": ("ai",), "y": ("ai",)},
    **{"ee": ("i",), "ea": ("i",), "oo": ("u",), "o": ("ou",)},
}
_REPEATED = re.compile(r"(.)\1+")
_VOWELS = "aeiouv"
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEXT_KEYS = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _KEYBOARD
    for at, key in enumerate(row)
}


def ungarbled(word: str, syllables: Container[str], *, spells_several: bool = False) -> str | None:
    """The one syllable that `word` most likely is, in small letters. None if there is none.

    Args:
        spells_several: Whether `word` also reads as two syllables or more, as nina does. It is
            then only tried for the commonest slips.
    """
    if len(word) > LONGEST_GARBLED or not (any(map(str.isalpha, word)) or word[:1] == "@"):
        return None
    spellings = [
        _REPEATED.sub(r"\1", "".join(letters))
        for letters in product(*(LEET_LETTERS.get(char, char) for char in word))
    ]
    # A writer who decorates letters may put the dots of ü on any u.
    spellings += [each[0] + each[1:].replace("v", "u") for each in spellings if "v" in each[1:]]
    heard = () if spells_several else _by_english_spelling(word)
    slips = (_common_slips,) if spells_several else (_common_slips, _rare_slips)
    # Digits and a slip together would make pinyin of most product names.
    long_enough = [each for each in spellings if len(each) >= SHORTEST_SLIP and word.isalpha()]
    mended = (found for slip in slips for each in long_enough for found in slip(each))
    return next((each for each in chain(spellings, heard, mended) if each in syllables), None)


def _by_english_spelling(word: str) -> Iterator[str]:
    for ending, finals in ENGLISH_ENDINGS.items():
        if word.endswith(ending) and word != ending:
            yield from (word.removesuffix(ending) + final for final in finals)


def _common_slips(word: str) -> Iterator[str]:
    """The first letter always stays, since it is what a reader goes by."""
    if word.endswith("ng"):  # an accent
        yield word[:-1]
    for at in reversed(range(1, len(word) - 1)):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _rare_slips(word: str) -> Iterator[str]:
    places = range(len(word) - 1, 0, -1) if len(word) >= SHORTEST_WRONG_LETTER else range(0)
    for at in places:
        yield from (word[:at] + key + word[at + 1 :] for key in _NEXT_KEYS.get(word[at], ""))
    for at in range(len(word), 0, -1):  # a letter is missing
        yield from (word[:at] + letter + word[at:] for letter in f"{_VOWELS}ng")
    for at in places:  # a letter is extra
        yield word[:at] + word[at + 1 :]
