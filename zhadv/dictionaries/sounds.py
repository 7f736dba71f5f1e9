"""Pinyin syllables. A *reading* has a tone digit ("hang2"); a *syllable* has none."""

import re
from functools import cache

# What accents merge, and what input methods offer as "fuzzy pinyin".
_INITIALS = {"zh": "z", "ch": "c", "sh": "s", "n": "l", "f": "h"}
_MERGED_INITIAL = re.compile(f"^({'|'.join(_INITIALS)})")
_MERGED_FINAL = re.compile("(?<=[aei])ng$")


def toneless(reading: str) -> str:
    return reading.rstrip("12345")


@cache
def blurred(syllable: str) -> str:
    """The same for syllables that an accent confuses: z/zh, c/ch, s/sh, n/l, f/h, -n/-ng."""
    return _MERGED_FINAL.sub("n", half_blurred(syllable)[0])


@cache
def half_blurred(syllable: str) -> tuple[str, str]:
    """With only the initial merged, and only the final: hang is near fang and han, but not fan."""
    initial_merged = _MERGED_INITIAL.sub(lambda match: _INITIALS[match[0]], syllable)
    return initial_merged, _MERGED_FINAL.sub("n", syllable)
