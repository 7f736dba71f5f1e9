"""Pinyin syllables. A *reading* has a tone digit ("hang2"); a *syllable* has none."""

import re
from functools import cache

# What accents merge, and what input methods offer as "fuzzy pinyin".
_MERGERS = (("^([zcs])h", r"\1"), ("^n", "l"), ("^f", "h"), ("([aei])ng$", r"\1n"))


def toneless(reading: str) -> str:
    return reading.rstrip("12345")


@cache
def blurred(syllable: str) -> str:
    """The same for syllables that an accent confuses: z/zh, c/ch, s/sh, n/l, f/h, -n/-ng."""
    for pattern, merged in _MERGERS:
        syllable = re.sub(pattern, merged, syllable)
    return syllable
