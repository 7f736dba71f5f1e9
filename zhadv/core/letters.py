"""Substitutes for Latin letters. The attacks write them, and the defences read them."""

import re
import unicodedata
from functools import cache

#: Leetspeak's symbols and digits.
LEET = {"a": "@4", "e": "€3", "i": "!1", "o": "0", "s": "$5"}
#: Cyrillic and Greek letters that are drawn as Latin ones are.
HOMOGLYPHS = {
    **dict(zip("асеіјорѕхуВНКМТ", "aceijopsxybhkmt", strict=True)),
    **dict(zip("οινΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oivabezhikmnoptyx", strict=True)),
}
_DECORATED = re.compile(
    r"(?:LATIN|MODIFIER) (?:SMALL |CAPITAL )?LETTER (?:SMALL )?"
    r"(?:CAPITAL |DOTLESS )?([A-Z])(?: WITH .*)?$"
)
# Latin-1 to the spacing modifiers, and the phonetic extensions. Most fonts have these.
_BLOCKS = (range(0xC0, 0x300), range(0x1D00, 0x1D62))


@cache
def base_letters() -> dict[str, str]:
    """For each letter with an accent or a stroke, small capital and homoglyph, its plain one."""
    chars = (chr(code) for block in _BLOCKS for code in block)
    named = ((char, _DECORATED.match(unicodedata.name(char, ""))) for char in chars)
    return {char: match[1].lower() for char, match in named if match} | HOMOGLYPHS


@cache
def stand_ins(letter: str) -> tuple[str, str, str]:
    """The leet, the homoglyphs and the decorated forms of a small letter. Any may be empty."""
    forms = [char for char, base in base_letters().items() if base == letter]
    foreign = "".join(char for char in forms if char in HOMOGLYPHS)
    return (
        LEET.get(letter, ""),
        foreign,
        "".join(c for c in forms if c not in foreign and c.islower()),
    )
