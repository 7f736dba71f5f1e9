"""Finds the characters that sound or look like each common one. The Han tables select from them."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from zhadv.builders.characters import Characters
from zhadv.builders.closeness import PartChange, Sound, closeness
from zhadv.builders.glyphs import Glyphs
from zhadv.builders.lexicon import COMMON, HAN
from zhadv.dictionaries.sounds import half_blurred, toneless

LOOK_ALIKE = 0.72
MIN_CLOSENESS = 0.25
ROWS_AT_ONCE = 512
# Narrow or flat, so that the rest of the character still stands out.
SMALL_RADICALS = frozenset("亻氵口艹扌木女忄王土冫日月纟竹讠钅火犭彳山宀辶阝刂礻衤")


class Relative(NamedTuple):
    char: str
    closeness: float
    sound: Sound
    part: PartChange
    look: float


def find_relatives(characters: Characters, glyphs: Glyphs) -> dict[str, list[Relative]]:
    sounds, parts = _SoundIndex(characters), _PartIndex(characters)
    familiarity = np.array([characters.familiarity[char] for char in HAN])
    relatives = {}
    for char, looks in _looks(glyphs):
        sound, in_use = sounds.against(char)
        part = parts.against(char)
        related = (sound | part).astype(bool) | (looks >= LOOK_ALIKE)
        related[_place(char)] = False
        at = np.flatnonzero(related)
        close = closeness(sound[at], in_use[at], part[at], looks[at], familiarity[at])
        kept = (close >= MIN_CLOSENESS) | (looks[at] >= LOOK_ALIKE)
        at, close = at[kept], close[kept]
        columns = (column.tolist() for column in (close, sound[at], part[at], looks[at]))
        found = map(Relative, map(HAN.__getitem__, at.tolist()), *columns)
        relatives[char] = sorted(found, key=attrgetter("closeness"), reverse=True)
    return relatives


def _place(char: str) -> int:
    return ord(char) - ord(HAN[0])


def _looks(glyphs: Glyphs) -> Iterator[tuple[str, np.ndarray]]:
    """Each common character, and how much every character looks like it."""
    vectors = glyphs.vectors(HAN)
    common = sorted(COMMON)
    for start in range(0, len(common), ROWS_AT_ONCE):
        chars = common[start : start + ROWS_AT_ONCE]
        yield from zip(chars, vectors[[*map(_place, chars)]] @ vectors.T, strict=True)


class _SoundIndex:
    def __init__(self, characters: Characters) -> None:
        self._readings = characters.readings
        shares: dict[tuple[Sound, str], dict[int, float]] = defaultdict(dict)
        for char in HAN:
            for reading, share in self._readings.get(char, {}).items():
                for key in self._keys(reading):
                    shares[key].setdefault(_place(char), share)
        self._members = {
            key: (np.array([*found]), np.array([*found.values()])) for key, found in shares.items()
        }

    @staticmethod
    def _keys(reading: str) -> list[tuple[Sound, str]]:
        syllable = toneless(reading)
        near = [f"{half}:{key}" for half, key in enumerate(half_blurred(syllable))]
        return [
            *((Sound.NEAR, key) for key in near),
            *((Sound.NEAR_SAME_TONE, key + reading[-1]) for key in near),
            (Sound.SAME_SYLLABLE, syllable),
            (Sound.SAME_TONE, reading),
        ]

    def against(self, char: str) -> tuple[np.ndarray, np.ndarray]:
        """For every character, its `Sound`, and how usual the two readings that match are."""
        sound, in_use = np.zeros(len(HAN), np.int8), np.zeros(len(HAN), np.float32)
        # Later matches overwrite earlier ones: the usual reading and the closest sound come last.
        for reading, share in reversed(self._readings[char].items()):
            for key in self._keys(reading):
                places, shares = self._members[key]
                sound[places] = key[0]
                in_use[places] = np.minimum(shares, 5 * share)
        return sound, in_use


class _PartIndex:
    def __init__(self, characters: Characters) -> None:
        self._characters = characters
        self._traditional = defaultdict(list)
        for char, base in characters.simplified.items():
            self._traditional[base].append(char)
        self._built_on: dict[str, list[int]] = defaultdict(list)
        self._shown_in: dict[str, list[int]] = defaultdict(list)
        for char, (_, first, second) in characters.parts.items():
            for part, other in ((first, second), (second, first)):
                if part == characters.main_part[char] or characters.is_radical(other):
                    self._built_on[part].append(_place(char))
                    if other in SMALL_RADICALS:
                        self._shown_in[part].append(_place(char))

    def against(self, char: str) -> np.ndarray:
        """For every character, its `PartChange`."""
        part = np.zeros(len(HAN), np.int8)
        main = self._characters.main_part.get(char, "")
        for form in self._traditional[char]:
            part[self._built_on[form]] = PartChange.SHARED
            part[self._built_on[self._characters.main_part.get(form, "")]] = PartChange.SHARED
        part[self._built_on[main]] = PartChange.SHARED
        if main in COMMON:
            part[_place(main)] = PartChange.DROPPED
        part[self._built_on[char]] = PartChange.LARGE_ADDED
        part[self._shown_in[char]] = PartChange.SMALL_ADDED
        return part
