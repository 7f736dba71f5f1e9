"""Readings of several characters at once: swaps, known phrases and sought words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import flagged, rows_at, span_sums
from zhadv.runtime.channel import KEEP, SWAP, Channel
from zhadv.runtime.decoding import Arcs
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.safety import IS_AMOUNT, IS_FIXED, IS_UNIT
from zhadv.runtime.scanning import Scan
from zhadv.runtime.tokens import LATIN, NAT, TOKENS
from zhadv.runtime.word_index import WordIndex

#: The cost of exchanging characters that are one and two places apart.
SWAP_COSTS = {1: 5 * NAT, 2: 9 * NAT}
#: Added where the characters make a word as they stand: 保安 is not 安保.
IN_A_WORD = 5 * NAT
#: The weight of the discount for other swaps nearby.
SWAP_DISCOUNT = 0.7
#: A swap that the pairs put further behind than this can get no discount that would save it.
HOPELESS = -9 * NAT
#: Added to the lead of a phrase that reads only some letters of a word, so that it is kept.
PART_OF_A_WORD = 30 * NAT
#: Enough for the commonest of the phrases that many pairs teach.
CACHED_PLACES = 1 << 14

#: A character's start, end, code and kind.
Place = tuple[int, int, int, int]


class Phrases(NamedTuple):
    """Readings of one length. The first four fields have a column for each character."""

    start: np.ndarray
    end: np.ndarray
    code: np.ndarray
    kind: np.ndarray
    cost: np.ndarray
    #: For each character, its share of the discount for other disguises nearby.
    discounts: np.ndarray
    #: Whether `restore_bias` must not help it.
    is_risky: np.ndarray

    def lead(self, scan: Scan, model: LanguageModel, likeliest: np.ndarray) -> np.ndarray:
        """How far each is ahead of what is written, by pairs. `likeliest` has each span's token."""
        start, end, written = self.start[:, 0], self.end[:, -1], scan.written
        left, right = likeliest[scan.spans.left[start]], likeliest[scan.spans.right[end - 1]]
        tokens = np.concatenate([left[:, None], TOKENS[self.code], right[:, None]], axis=1)
        score = model.alone[tokens[:, 1:-1]].sum(1) + model.gain(tokens[:, :-1], tokens[:, 1:]).sum(
            1
        )
        score -= span_sums(written.score, start, end)
        score -= model.gain(written.tokens[end - 1], written.tokens[end])
        # Letters cannot be left as they are if others in their word are read.
        is_spelt = written.is_spelt
        score += PART_OF_A_WORD * (
            (is_spelt[start - 1] & is_spelt[start]) | (is_spelt[end - 1] & is_spelt[end])
        )
        return score - self.cost

    def arcs(self, first_node: int) -> Arcs:
        """Each phrase is a chain of arcs, through nodes of its own from `first_node` on."""
        count, length = self.code.shape
        inner = first_node + np.arange(count * (length - 1)).reshape(count, length - 1)
        nodes = np.concatenate([self.start[:, :1], inner, self.end[:, -1:]], axis=1)
        source, target = nodes[:, :-1], nodes[:, 1:]
        cost, turn = np.zeros((2, count, length), np.intp)
        cost[:, -1] = self.cost
        for place in range(1, length):
            shares_offset = self.start[:, place] == self.start[:, place - 1]
            turn[:, place] = (turn[:, place - 1] + 1) * shares_offset
        columns = source, target, self.start, self.end, self.code, cost, self.kind, 0 * turn, turn
        return Arcs(*[column.ravel() for column in columns])


def swaps(scan: Scan, model: LanguageModel) -> Iterator[Phrases]:
    tokens = scan.batch.tokens
    ranks = model.rank[tokens]
    movable = (tokens > LATIN) & ~IS_FIXED[tokens] & ~scan.locked
    for apart, cost in SWAP_COSTS.items():
        at = flagged(movable[:-apart] & movable[apart:] & (tokens[:-apart] != tokens[apart:]))
        at = at[movable[at + 1]]
        places = np.arange(-1, apart + 2)
        # The places as they are written, and with the two characters exchanged.
        orders = np.array([places, [-1, *places[-2:0:-1], apart + 1]])
        both = ranks[orders[:, :, None] + at]
        written, swapped = model.pair_gain(both[:, :-1], both[:, 1:]).sum(1, dtype=np.intp)
        if not len(at := at[swapped - written - cost > HOPELESS]):
            continue
        start = at[:, None] + places[1:-1]
        is_word = model.in_a_word(tokens[start[:, :-1]], tokens[start[:, 1:]]).any(1)
        code, is_risky = tokens[start[:, ::-1]], np.zeros(len(start), bool)
        kind = np.where(code == tokens[start], KEEP, SWAP)
        yield Phrases(
            start,
            start + 1,
            code,
            kind,
            np.where(is_word, cost + IN_A_WORD, cost),
            SWAP_DISCOUNT / 2 * (kind == SWAP),
            is_risky,
        )


class KnownPhrases:
    """Finds the channel's `phrases`, such as 木有 and a user's own entries."""

    def __init__(self, channel: Channel) -> None:
        self._phrases = channel.phrases
        self._index = WordIndex(channel.phrases)

    def find(self, scan: Scan) -> Iterator[Phrases]:
        batch = scan.batch
        by_length = defaultdict(list)
        for first, stop in self._places(scan):
            form = batch.written[first:stop]
            start, end = batch.folded_at[first], batch.folded_at[stop]
            if start == end or (start > 0 and scan.written.is_spelt[start - 1 : start + 1].all()):
                continue
            for original, cost, kind in (
                self._phrases.get(form) or self._phrases[batch.text[start:end]]
            ):
                places = _placed(batch.text[start:end], original, kind)
                if self._is_harmless(scan, start, places):
                    by_length[len(places)].append((places, cost, start))
        for found in by_length.values():
            all_places, costs, offsets = map(np.array, zip(*found, strict=True))
            start, end, code, kind = all_places.transpose(2, 0, 1)
            start, end = start + offsets[:, None], end + offsets[:, None]
            is_risky = IS_FIXED[code].any(1) | IS_AMOUNT[batch.codes[start]].any(1)
            phrases = Phrases(
                start,
                end,
                code,
                kind,
                costs,
                (costs > 0)[:, None] * (np.arange(code.shape[1]) == 0),
                is_risky,
            )
            yield rows_at(phrases, ~batch.is_separator[start].any(1))

    def _places(self, scan: Scan) -> list[tuple[int, int]]:
        """In the written text, whether they are found there or in the folded one."""
        batch = scan.batch
        places = set(self._index.find(batch.written))
        if batch.folds:
            places |= {tuple(batch.written_at[[*span]]) for span in self._index.find(batch.text)}
        return sorted(places)

    def _is_harmless(self, scan: Scan, at: int, places: Sequence[Place]) -> bool:
        changed = [(start, end) for start, end, _, kind in places if kind != KEEP]
        if not changed:
            return False
        start, end, codes = at + changed[0][0], at + changed[-1][1], scan.batch.codes
        # 520 may be slang, but not in 520元 or 1520.
        starts_number = IS_AMOUNT[codes[start]] and IS_AMOUNT[codes[start - 1]]
        ends_number = IS_AMOUNT[codes[end - 1]] and (IS_AMOUNT[codes[end]] or IS_UNIT[codes[end]])
        return not (scan.locked[start:end].any() or starts_number or ends_number)


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


@lru_cache(CACHED_PLACES)
def _placed(form: str, original: str, kind: int) -> Sequence[Place]:
    """Where in `form` each character of `original` stands."""
    most = min(len(form), len(original)) - 1
    head = min(_shared_start(form, original), most)
    tail = min(_shared_start(form[::-1], original[::-1]), most - head)
    first, stop, last = head, len(form) - tail, len(original) - tail - 1
    places = []
    for index, char in enumerate(original):
        if index < head or index > last:
            start = index if index < head else stop + index - last - 1
            places.append((start, start + 1, ord(char), KEEP))
        else:
            start = min(first + index - head, stop - 1)
            places.append((start, stop if index == last else start + 1, ord(char), kind))
    return places if form != original else []
