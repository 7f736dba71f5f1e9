"""Cuts a batch into the pieces that may each stand for one character, and the noise between."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zhadv.core.edits import Edit
from zhadv.core.text import Span
from zhadv.runtime.arrays import as_columns, cells, covered, flagged, joined, span_sums
from zhadv.runtime.batch import Batch
from zhadv.runtime.channel import NO_READING, TRADITIONAL, Channel
from zhadv.runtime.folding import EMOJI, CharacterFolder, is_emoji
from zhadv.runtime.gaps import Gaps, Written
from zhadv.runtime.language import WORD_GAIN, LanguageModel
from zhadv.runtime.latin import LatinWords
from zhadv.runtime.noise import find_gaps
from zhadv.runtime.reading_scores import Spans
from zhadv.runtime.safety import IS_AMOUNT, IS_UNIT
from zhadv.runtime.spelling import Speller
from zhadv.runtime.syllables import SyllableCutter
from zhadv.runtime.tokens import CODES, LATIN, NAT, NUMBER, code_set

# What it costs to leave an emoji as it is, although it has a reading.
EMOJI_AT_AN_END = 9 * NAT
EMOJI_IN_A_CLAUSE = 15 * NAT
#: The same for a digit that counts nothing: 走8.
LONE_DIGIT = 2 * NAT
#: A traditional form that costs this much to read is a simplified character too: 乾 in 乾隆.
IN_BOTH_SCRIPTS = 8 * NAT
#: What it costs to leave such a character in traditional text.
AMONG_TRADITIONAL = 11 * NAT
#: In characters, on each side.
SCRIPT_REACH = 32
#: Beside a digit, these make it a part of a number, a date or a score.
_IN_A_NUMBER = IS_AMOUNT | code_set(".,:/-~+%％．：～—$￥第")


class Scan(NamedTuple):
    """A batch, and all the ways to cut it."""

    batch: Batch
    #: For each offset, whether it must stay as it is.
    locked: np.ndarray
    #: One for each character, then those of split characters and of pinyin.
    spans: Spans
    gaps: Gaps
    written: Written
    #: The start and end of the letters that may be Chinese.
    spelt_start: np.ndarray
    spelt_end: np.ndarray
    #: The edits to Latin words, which need no decoding.
    edits: list[Edit]


class Scanner:
    """The first step of restoring a batch, and of seeking words in it."""

    def __init__(
        self, channel: Channel, model: LanguageModel, folding: CharacterFolder, latin: LatinWords
    ) -> None:
        self.channel = channel
        self.model = model
        self._folding = folding
        self._speller = Speller(SyllableCutter(channel), latin)
        #: By code, the row of a lone character.
        self.row_of = np.zeros(CODES, np.intp)
        splits = {CODES**2: 0}
        for row in flagged(channel.costs[:, 1] != NO_READING).tolist():
            form = channel.forms[row]
            if len(form) == 1 and not (form.isascii() and form.isalpha()) and ord(form) < CODES - 1:
                self.row_of[ord(form)] = row
            elif len(form) == 2 and not form.isascii() and not is_emoji(form):
                splits[ord(form[0]) * CODES + ord(form[1])] = row
        self._splits, self._split_rows = as_columns(sorted(splits.items()), 2).copy()
        rows, column = cells((channel.kinds == TRADITIONAL) & (channel.costs != NO_READING))
        costs = np.full(len(channel.forms), NO_READING)
        np.minimum.at(costs, rows, channel.costs[rows, column])
        costs = costs[self.row_of]
        #: 1 for a traditional character, and less than 0 for one that has a traditional form.
        self.script = np.zeros(CODES, np.int8)
        self.script[channel.tokens[rows, column]] = -2
        self.script[costs < NO_READING] = 0
        self.script[costs < IN_BOTH_SCRIPTS] = 1
        self._is_in_both_scripts = (costs >= IN_BOTH_SCRIPTS) & (costs < NO_READING)

    def batch(self, texts: Sequence[str]) -> Batch:
        return Batch(texts, self._folding)

    def scan(self, batch: Batch, locked_spans: Sequence[Span] = ()) -> Scan:
        """No piece or gap reaches into the `locked_spans`, unless it is read as it is written."""
        size = len(batch.text)
        locked = covered(size, *as_columns([*locked_spans], 2))
        spelt, edits = self._speller.read(batch.text)
        start, end, cost = as_columns([word[:3] for word in spelt], 3)
        free = span_sums(locked, start, end) == 0
        pieces = [
            (word.start + a, word.start + b, row)
            for word, is_free in zip(spelt, free.tolist(), strict=True)
            if is_free
            for a, b, row in word.pieces
        ]
        start, end, cost = start[free], end[free], cost[free]
        is_spelt = covered(size, start, end)
        rows, keep_cost = self._rows(batch, locked | is_spelt)
        keep_cost[start] = cost
        tokens = np.where(is_spelt, LATIN, batch.tokens)
        score = self.model.alone[tokens] + joined(0, self.model.gain(tokens[:-1], tokens[1:]))
        # A spelt word counts as one token.
        score[covered(size, start + 1, end)] = 0
        may_be_han = is_spelt | ((rows > 0) & (batch.codes == ord(EMOJI)))
        written = Written(tokens, score - keep_cost, keep_cost, is_spelt, may_be_han)
        gaps = find_gaps(batch, written, locked, self.model)
        spans = self._spans(batch, written, rows, as_columns(pieces, 3), locked, gaps)
        return Scan(batch, locked, spans, gaps, written, start, end, edits)

    def _rows(self, batch: Batch, unread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each character's row, and the cost of leaving it as it is."""
        codes, is_han_at = batch.codes, batch.tokens > LATIN
        rows, keep_cost = self.row_of[codes], np.zeros(len(codes), np.intp)
        # A symbol passes for a character only beside one: カ in a Japanese word is not 力.
        if len(symbol := flagged((rows > 0) & ~is_han_at)):
            rows[symbol[~(is_han_at[symbol - 1] | is_han_at[symbol + 1])]] = 0
        if len(digit := flagged(batch.tokens == NUMBER)):
            is_number = _IN_A_NUMBER[codes[digit - 1]] | _IN_A_NUMBER[codes[digit + 1]]
            is_number |= IS_UNIT[codes[digit + 1]] | (batch.tokens[digit + 1] == LATIN)
            is_number |= batch.tokens[digit - 1] == LATIN
            rows[digit[is_number]] = 0
            keep_cost[digit] = LONE_DIGIT * (rows[digit] > 0)
        if len(either := flagged(self._is_in_both_scripts[codes])):
            is_traditional = batch.sums(self.script[codes].clip(0), SCRIPT_REACH)[either] > 0
            keep_cost[either] = AMONG_TRADITIONAL * is_traditional
        if batch.emoji:
            at = np.array([*batch.emoji])
            rows[at] = [self.channel.rows.get(key, 0) for key in batch.emoji.values()]
            goes_on = is_han_at[at + 1] | (np.isin(at + 1, at) & (rows[at + 1] != rows[at]))
            keep_cost[at] = np.where(goes_on, EMOJI_IN_A_CLAUSE, EMOJI_AT_AN_END) * (rows[at] > 0)
            # A row of one emoji is an ornament.
            repeated = at[(rows[at - 1] == rows[at]) | (rows[at + 1] == rows[at])]
            keep_cost[repeated] //= 2
        return rows * ~unread, keep_cost * ~unread

    def _spans(
        self,
        batch: Batch,
        written: Written,
        rows: np.ndarray,
        pieces: np.ndarray,
        locked: np.ndarray,
        gaps: Gaps,
    ) -> Spans:
        codes, size = batch.codes, len(batch.codes)
        pairs = codes[:-1] * CODES + codes[1:]
        found = self._splits.searchsorted(pairs)
        split = flagged((self._splits[found] == pairs) & ~locked[:-1] & ~locked[1:])
        start = joined(batch.offsets, split, pieces[0])
        end = joined(batch.offsets + 1, split + 2, pieces[1])
        row = joined(rows, self._split_rows[found[split]], pieces[2])
        token = joined(batch.tokens, np.full(len(start) - size, -1))
        keep_cost = joined(written.keep_cost * ~written.is_spelt, np.zeros(len(start) - size, int))

        # Where spans meet, the longest is the neighbour, unless it would break up a word.
        is_word = self.model.gain(batch.tokens[split], batch.tokens[split + 1]) > WORD_GAIN
        longer = size + flagged(joined(~is_word, np.ones(pieces.shape[1], bool)))
        starting, ending = joined(batch.offsets, 0), joined(0, batch.offsets)
        np.maximum.at(starting, start[longer], longer)
        np.maximum.at(ending, end[longer], longer)
        # A span's neighbour lies past any likely noise.
        before, after = np.arange(size + 1), np.arange(size + 1)
        likely = gaps.is_likely
        before[gaps.end[likely]], after[gaps.start[likely]] = gaps.start[likely], gaps.end[likely]
        return Spans(start, end, row, token, keep_cost, ending[before[start]], starting[after[end]])
