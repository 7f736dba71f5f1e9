"""For each written form, the characters of a block list that it may stand for, cheapest first."""

import string
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import ranges
from zhadv.runtime.channel import NO_READING, SOUNDS, TRADITIONAL
from zhadv.runtime.scanning import Scanner
from zhadv.runtime.tokens import CODES, NAT, code_points

#: Past this cost, a reading is unlikely, and each further nat counts twice.
FAR = 10 * NAT
#: No reading costs more, after that.
MAX_COST = 16 * NAT
#: Taken off for a homophone. A restorer must share its odds among dozens, and a matcher need not.
SAME_SOUND = 3 * NAT
#: The cost of a digit or a symbol for the letter that it looks like, or the other way round.
LEET = 2 * NAT
#: Model-written. Pairs of such characters.
_LEET = "0o o0 1i 1l l1 li il 3e 4a @a 5s $s 7t 9g vu uv !i"


class DistantReadings(NamedTuple):
    """Readings that a restorer leaves out. A line has a form's code, a reading and its cost."""

    #: The reading is a character's code.
    characters: np.ndarray
    #: The reading is a syllable's number, as in the channel's `sound_of`.
    sounds: np.ndarray
    #: The words that readers know by their initials: 微信 by wx.
    abbreviated: list[str]


def plain_codes(scanner: Scanner) -> np.ndarray:
    """For each code, that of its simplified or lower-case form."""
    channel, plain = scanner.channel, np.arange(CODES)
    traditional = np.flatnonzero(scanner.script > 0)
    rows = scanner.row_of[traditional]
    costs = np.where(channel.kinds[rows] == TRADITIONAL, channel.costs[rows], NO_READING)
    plain[traditional] = channel.tokens[rows, costs.argmin(1)]
    plain[code_points(string.ascii_uppercase)] = code_points(string.ascii_lowercase)
    return plain[plain]


class ListReadings:
    """A form is a lone character's code, or `CODES` plus its row in the channel.

    Only readings among the `wanted` codes are kept, so a short list makes short rows.
    """

    def __init__(
        self, scanner: Scanner, distant: DistantReadings, plain: np.ndarray, wanted: np.ndarray
    ) -> None:
        channel = scanner.channel
        is_wanted = np.zeros(CODES, bool)
        is_wanted[wanted[wanted < CODES - 1]] = True
        #: By the channel's row, its form.
        self.form_of = CODES + np.arange(len(channel.forms))
        lone = np.flatnonzero(scanner.row_of)
        self.form_of[scanner.row_of[lone]] = lone
        for letter in filter(channel.rows.__contains__, string.ascii_uppercase):
            self.form_of[channel.rows[letter]] = ord(letter.lower())

        row, column = np.nonzero(is_wanted[channel.tokens] & (channel.costs <= MAX_COST))
        leet = code_points(_LEET + " ").reshape(-1, 3)[:, :2]
        heard_row, sound = np.divmod(channel.sounds.astype(np.intp), SOUNDS)
        heard = np.r_[np.c_[self.form_of[heard_row], sound, channel.sound_costs], distant.sounds]
        lines = np.r_[
            np.c_[self.form_of[row], channel.tokens[row, column], channel.costs[row, column]],
            distant.characters[is_wanted[distant.characters[:, 1]]],
            np.c_[leet, np.full(len(leet), LEET)],
        ]
        keys = np.r_[_packed(*lines.T), _by_sound(heard, channel.sound_of, is_wanted)]
        keys.sort()
        form, code, cost = _unpacked(keys[np.diff(keys >> 16, prepend=-1) > 0])  # the cheapest
        lone, sound = form.clip(max=CODES - 1), channel.sound_of[code]
        is_homophone = (channel.sound_of[lone] == sound) & (sound > 0)
        cost = (cost + (cost - FAR).clip(0) - SAME_SOUND * is_homophone).clip(1)
        kept = (cost <= MAX_COST) & is_wanted[code] & (code != plain[lone])
        form, cost, code = _unpacked(np.sort(_packed(form, cost, code)[kept]))
        #: The readings of all the forms, end to end.
        self.codes, self.costs = code.astype(np.uint16), cost.astype(np.uint8)
        levels = MAX_COST // NAT + 2
        counts = np.bincount(
            form * levels + (cost + NAT - 1) // NAT + 1,
            minlength=(CODES + len(channel.forms)) * levels,
        )
        #: By form: where its readings start, then where those of up to 0, 1, 2... nats stop.
        self._bounds = np.cumsum(counts, dtype=np.int32).reshape(-1, levels)

    def within(self, form: np.ndarray, budget: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the readings of each form start, and how many cost no more than its budget."""
        levels = self._bounds.shape[1]
        first = self._bounds.take(form * levels)
        level = (budget // NAT + 1).clip(0, levels - 1)
        return first, self._bounds.take(form * levels + level) - first


def _by_sound(heard: np.ndarray, sound_of: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
    """A packed line for every wanted character of each syllable that a form is `heard` as."""
    codes = np.flatnonzero(is_wanted)
    codes = codes[np.argsort(sound_of[codes], kind="stable")]
    counts = np.bincount(sound_of[codes], minlength=SOUNDS)
    form, sound, cost = heard[heard[:, 2] <= MAX_COST].T
    line, at, _ = ranges((np.cumsum(counts) - counts)[sound], counts[sound])
    return _packed(form, 0, cost)[line] | codes[at] << 16


def _packed(first: np.ndarray, second: np.ndarray | int, third: np.ndarray) -> np.ndarray:
    """Three columns as one number, which sorts many times faster."""
    return first << 32 | second << 16 | third


def _unpacked(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return keys >> 32, keys >> 16 & 0xFFFF, keys & 0xFFFF
