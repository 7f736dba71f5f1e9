"""The general rule for sound: a form may stand for any character that is read as it is."""

import math
import string
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from zhadv.builders.lexicon import COMMON
from zhadv.builders.readings import listed_readings
from zhadv.core.text import is_han
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.dictionaries.sounds import blurred, toneless
from zhadv.dictionaries.spellings import zhuyin
from zhadv.runtime.folding import is_emoji
from zhadv.runtime.tokens import CODES

# Costs are in nats.
SAME_SOUND = 9.5
NEAR_SOUND = 12.0  # one that an accent merges with it
OTHER_READING = 1.5  # added for a form's less usual readings
UNATTESTED = 0.5  # added again for one that no word has, though an input method offers it
SYLLABLE = 2.0
INITIAL = 7.5
OTHER_TONE = 7.0  # added where pinyin gives a tone that the character lacks
EMOJI_SOUND = 1.5  # added to the cost of what the emoji shows
DIGIT_SOUND = 8.0
#: An emoji lends its sound only to what it shows at no more than this cost above its plainest.
PLAINLY_SHOWN = 0.5
#: Only the commonest characters of a syllable go into a form's row. Seeking a word tries them all.
HOLDERS = 16
#: A character less likely than this is never a reading that the tables leave out.
FAMILIAR = -12.5
#: Model-written. How each digit is read, and then what chat also uses it for.
DIGITS = (
    *("ling", "yi yao", "er", "san", "si shi"),
    *("wu wo", "liu", "qi", "ba bu", "jiu"),
)

#: For each form, the cost and the kind of each thing that it may stand for.
Table = dict[str, dict[str, tuple[float, str]]]


class Sounds:
    def __init__(self, dictionary: Dictionary, likelihood: list[float]) -> None:
        characters = sorted(
            filter(is_han, dictionary.characters()), key=lambda c: -likelihood[ord(c)]
        )
        self._readings = {
            char: found
            for char in characters
            if (found := [r for r in dictionary.readings(char) if r.isascii()])
        }
        self._holders = defaultdict(list)
        for char, readings in self._readings.items():
            if likelihood[ord(char)] > FAMILIAR and dictionary.simplified(char) == char:
                for syllable in dict.fromkeys(map(toneless, readings)):
                    self._holders[syllable].append(char)
        syllables = sorted({toneless(r) for found in self._readings.values() for r in found})
        self._syllables = syllables
        #: 0 is for what has no sound. Capitals stand for Latin letters.
        self.numbers = {
            name: number
            for number, name in enumerate([*syllables, *string.ascii_uppercase, *string.digits], 1)
        }
        self._near = defaultdict(list)
        for syllable in syllables:
            self._near[blurred(syllable)].append(syllable)

    def by_code(self) -> np.ndarray:
        sounds = np.zeros(CODES, np.uint16)
        for char, readings in self._readings.items():
            sounds[ord(char)] = self.numbers[toneless(readings[0])]
        for char in string.ascii_letters + string.digits:
            sounds[ord(char)] = self.numbers[char.upper()]
        return sounds

    def zhuyin(self) -> dict[str, str]:
        """The channel's forms for each syllable and initial in Zhuyin, with spaces between."""
        forms: dict[str, dict[str, None]] = defaultdict(dict)
        for syllable in self._holders:
            forms[zhuyin(syllable)][syllable] = None
            if len(symbols := zhuyin(syllable)) > 1:
                forms[symbols[0]][syllable[0].upper()] = None
        return {symbols: " ".join(found) for symbols, found in forms.items()}

    def extend(self, table: Table) -> Table:
        """Add rows for tones, and the commonest homophones. Returns each form's syllables."""
        self._add_tones(table)
        by_sound: Table = {}
        for form in dict.fromkeys([*table, *self._readings, *string.digits]):
            found = by_sound[form] = {}
            for syllable, cost, kind in self._heard(form, table[form]):
                if cost < found.get(syllable, (math.inf,))[0] and syllable in self.numbers:
                    found[syllable] = cost, kind
            if form[0] in string.ascii_letters:
                continue  # pinyin's rows are whole already
            row = table[form]
            for syllable, (cost, kind) in found.items():
                for char in self._holders[syllable][
                    : HOLDERS if cost < NEAR_SOUND else HOLDERS // 4
                ]:
                    if char != form and cost < row.get(char, (math.inf,))[0]:
                        row[char] = cost, kind
        return by_sound

    def _add_tones(self, table: Table) -> None:
        for reading in sorted({each for found in self._readings.values() for each in found}):
            if reading != toneless(reading) and (plain := table.get(toneless(reading))):
                table[reading] = {
                    char: (cost + OTHER_TONE * (reading not in self._readings.get(char, ())), kind)
                    for char, (cost, kind) in plain.items()
                }

    def _heard(
        self, form: str, row: dict[str, tuple[float, str]]
    ) -> Iterator[tuple[str, float, str]]:
        if form in self._readings:
            attested = [*map(toneless, self._readings[form])]
            listed = map(toneless, listed_readings(form) if form in COMMON else ())
            for place, syllable in enumerate(dict.fromkeys([*attested, *listed])):
                extra = OTHER_READING * (place > 0) + UNATTESTED * (syllable not in attested)
                yield syllable, SAME_SOUND + extra, "homophone"
                yield from (
                    (s, NEAR_SOUND + extra, "dialect") for s in self._near[blurred(syllable)]
                )
        elif form in [*string.digits]:
            yield from ((syllable, DIGIT_SOUND, "rebus") for syllable in DIGITS[int(form)].split())
        elif form in [*string.ascii_uppercase]:
            yield from ((s, INITIAL, "pinyin") for s in self._syllables if s[0] == form.lower())
        elif form.isascii():
            # The row itself has the characters with the right tone.
            yield toneless(form), SYLLABLE + OTHER_TONE * form[-1].isdigit(), "pinyin"
        elif row and is_emoji(form):
            plainest, _ = min(row.values())
            for char, (cost, kind) in row.items():
                if cost <= plainest + PLAINLY_SHOWN and char in self._readings:
                    syllable, cost = toneless(self._readings[char][0]), cost + EMOJI_SOUND
                    yield syllable, cost, kind
                    near = cost + NEAR_SOUND - SAME_SOUND
                    yield from ((each, near, kind) for each in self._near[blurred(syllable)])
