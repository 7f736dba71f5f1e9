"""The channel model: what each written form may stand for, and at what cost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: Readings kept for a form. The first is always the form as it is written.
WIDTH = 32
#: The cost in a cell that holds no reading: the largest that a byte holds.
NO_READING = 255
#: The kinds of edit that the decoder itself refers to. A stored channel lists them first.
KINDS = ("", "swap", "traditional")
KEEP, SWAP, TRADITIONAL = range(len(KINDS))
#: More than there are syllables, letters and digits.
SOUNDS = 512


@dataclass(frozen=True)
class Channel:
    #: One row per form: a character, the halves of a split one, an emoji, a digit, a syllable with
    #: or without its tone digit, or an initial in capitals.
    forms: list[str]
    kind_names: list[str]
    #: Entries that fit no row, such as a user's for a whole word: [original, cost, kind] by form.
    phrases: dict[str, list[tuple[str, int, int]]]
    #: `WIDTH` columns, likeliest first.
    tokens: np.ndarray
    costs: np.ndarray
    kinds: np.ndarray
    #: The pinyin of each syllable and initial in Zhuyin.
    zhuyin: dict[str, str]
    #: By code, the number of its usual syllable. A letter or digit has a number of its own.
    sound_of: np.ndarray
    #: Sorted `SOUNDS * row + sound`: the form may stand for any character of that sound.
    sounds: np.ndarray
    sound_costs: np.ndarray
    sound_kinds: np.ndarray

    @cached_property
    def rows(self) -> dict[str, int]:
        return {form: row for row, form in enumerate(self.forms)}
