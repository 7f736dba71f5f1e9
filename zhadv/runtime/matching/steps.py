"""Lays out the steps by which a text may spell a word, one for each of the word's characters.

Each step brings evidence, in eighths of a nat: how surprising its piece is as clean text, plus a
constant for its kind. The constants were fitted by logistic regression on real spam, on other
teams' disguises and on zhadv's own, and then rounded.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import as_columns, ranges, rows_at, runs, span_sums, stacked
from zhadv.runtime.batch import Batch
from zhadv.runtime.channel import KEEP
from zhadv.runtime.folding import EMOJI
from zhadv.runtime.latin import is_everyday
from zhadv.runtime.matching.surprise import Surprise
from zhadv.runtime.phrases import Phrases
from zhadv.runtime.scanning import Scan
from zhadv.runtime.tokens import BREAK, CODES, LATIN, NAT, NUMBER, code_set
from zhadv.runtime.trie import SYMBOLS

#: The symbol of a piece that is nothing as it is written, such as a syllable. No word holds it.
NOTHING = SYMBOLS - 1
#: A very rare character is surely a disguise, but no more surely of this word than of another.
MAX_SURPRISE = 12 * NAT
#: The language model does not spell, so each letter or digit of a word counts this much.
EACH_LETTER = 3 * NAT
#: Added where a piece is read as another character, by what the piece is.
AS_HAN = 1 * NAT
AS_HALVES = 5 * NAT
AS_SYLLABLE = 2 * NAT
AS_PICTURE = 5 * NAT
AS_DIGIT = -3 * NAT
#: In place of its surprise, for a letter that may be an initial. Capitals are often just a name.
SMALL_INITIAL = round(10.5 * NAT)
OTHER_INITIAL = 9 * NAT
#: Letters in a longer run are initials only if the restorer thinks so too.
MAX_LOOSE_INITIALS = 3
#: Added for what is skipped before a step.
SYMBOLS_BETWEEN = 2 * NAT
SPACE_BETWEEN = 0
LETTER_BETWEEN = 0
PAUSE_BETWEEN = -3 * NAT
LETTERS_BETWEEN = -7 * NAT
REPEAT_BETWEEN = -2 * NAT
FILLER_BETWEEN = -8 * NAT
#: In characters. No more is skipped at once.
LONGEST_GAP = 24
#: Added for exchanging two characters.
SWAPPED = -2 * NAT
#: Somebody has used a known phrase as a disguise, so each character is at least this surprising.
MIN_IN_A_PHRASE = 6 * NAT
#: A character with a stronger link than this is neither a filler nor swapped.
FIRM_LINK = 4 * NAT
#: Model-written. Letters that are drawn with two symbols.
DRAWN_LETTERS = {"\\/": "v", "><": "x"}

_DRAWN = re.compile("|".join(map(re.escape, DRAWN_LETTERS)))
_ENDS_A_CLAUSE = code_set("，。！？；：、,!?;\n")
_BLANK = code_set(" \t\u3000")


class Steps(NamedTuple):
    """A step leads from node `source` to `target`, and reads a piece of the folded text.

    A node is an offset, or lies inside a phrase or a swap and is numbered after the offsets.
    """

    source: np.ndarray
    target: np.ndarray
    start: np.ndarray
    end: np.ndarray
    #: What the piece is as it stands, and the evidence for reading it so.
    symbol: np.ndarray
    evidence: np.ndarray
    #: Its form in `ListReadings`, or 0; and the evidence for another reading, before its cost.
    form: np.ndarray
    disguised_evidence: np.ndarray
    #: Whether it is a disguise even as it stands: it follows noise, or lies in a swap or a phrase.
    is_disguise: np.ndarray
    #: Whether a word may start with it, and end with it.
    opens: np.ndarray
    closes: np.ndarray


def find_steps(
    scan: Scan,
    symbols: np.ndarray,
    surprise: Surprise,
    form_of: np.ndarray,
    phrases: Iterable[Phrases],
    pinyin: Steps,
) -> Steps:
    """All the steps, sorted by source. `symbols` has the plain form of each character."""
    parts = [_of_spans(scan, symbols, surprise, form_of), _of_drawn_letters(scan), pinyin]
    parts.append(_of_swaps(symbols, surprise))
    node = len(symbols) + len(parts[-1].source)
    for some in phrases:
        parts.append(_of_phrases(some, scan.batch, surprise, node))
        node += len(parts[-1].source)
    direct = _by_source(stacked(parts))
    gaps = [_past(direct, *_noise(scan, surprise)), _past_fillers(parts[0], surprise)]
    return _by_source(stacked([direct, *gaps]))


def inside_latin(tokens: np.ndarray) -> np.ndarray:
    """For each offset and the end, whether it lies inside a Latin word or a number."""
    same = (tokens[1:] == tokens[:-1]) & (tokens[1:] != BREAK) & (tokens[1:] <= LATIN)
    return np.r_[False, same, False]


def _by_source(steps: Steps) -> Steps:
    return rows_at(steps, np.argsort(steps.source, kind="stable"))


def _of_spans(scan: Scan, symbols: np.ndarray, surprise: Surprise, form_of: np.ndarray) -> Steps:
    """The scan's spans: every character, in order, and then halves, syllables and initials."""
    batch, (start, end, row, *_), size = scan.batch, scan.spans, len(symbols)
    tokens, is_long = batch.tokens[start], np.arange(len(start)) >= size
    form = np.where(tokens == LATIN, symbols[start], batch.codes[start])
    form = np.where(is_long | (form == ord(EMOJI)), form_of[row], form)
    is_syllable = is_long & (form >= CODES) & (surprise.tokens[start] == LATIN)
    evidence = span_sums(surprise.written, start, end).clip(max=MAX_SURPRISE)
    disguised = evidence + np.select(
        [is_syllable, is_long, tokens > LATIN, tokens == NUMBER],
        [AS_SYLLABLE, AS_HALVES, AS_HAN, AS_DIGIT],
        AS_PICTURE,
    )
    letter = np.flatnonzero(~is_syllable & ((tokens == LATIN) | (is_long & (form < CODES))))
    disguised[letter] = _as_initials(scan)[start[letter]]
    evidence[(tokens == LATIN) | (tokens == NUMBER)] = EACH_LETTER
    is_inside, is_text = inside_latin(batch.tokens), ~batch.is_separator[start]
    opens, closes = (is_syllable | ~is_inside[at] for at in (start, end))
    symbol = np.r_[symbols, np.full(len(start) - size, NOTHING)]
    no = np.zeros(len(start), bool)
    return Steps(
        start, end, start, end, symbol, evidence, form * is_text, disguised, no, opens, closes
    )


def _as_initials(scan: Scan) -> np.ndarray:
    """For each offset, the evidence that a letter there stands for a character."""
    codes, is_spelt = scan.batch.codes, scan.written.is_spelt
    start, end = runs(scan.batch.tokens == LATIN)
    run, at, _ = ranges(start, end - start)
    is_short, text = end - start <= MAX_LOOSE_INITIALS, scan.batch.text
    # The restorer finds a cost in leaving a longer run as it is, unless it is a real word.
    is_odd = scan.written.keep_cost[start] > 0
    shorts = zip(start[is_short].tolist(), end[is_short].tolist(), strict=True)
    is_odd[is_short] = [b == a + 1 or not is_everyday(text[a:b]) for a, b in shorts]
    evidence = np.full(len(codes), OTHER_INITIAL)
    evidence[at] = np.select(
        [is_odd[run] & (codes[at] >= ord("a")), is_short[run] | is_spelt[at]],
        [SMALL_INITIAL, OTHER_INITIAL],
        EACH_LETTER,
    )
    return evidence


def _of_drawn_letters(scan: Scan) -> Steps:
    found = _DRAWN.finditer(scan.batch.text)
    start, code = as_columns([(each.start(), ord(DRAWN_LETTERS[each[0]])) for each in found], 2)
    yes, end = np.ones(len(start), bool), start + 2
    evidence = yes * EACH_LETTER + AS_PICTURE, code, yes * SMALL_INITIAL + AS_PICTURE
    return Steps(start, end, start, end, code, *evidence, yes, yes, yes)


def _of_swaps(symbols: np.ndarray, surprise: Surprise) -> Steps:
    han, is_loose = surprise.tokens > LATIN, surprise.link[1:-1] < FIRM_LINK
    at = np.flatnonzero(han[:-1] & han[1:] & is_loose & (symbols[:-1] != symbols[1:]))
    inner, is_first = len(symbols) + np.arange(len(at)), np.arange(2 * len(at)) < len(at)
    start, read = np.r_[at, at + 1], np.r_[at + 1, at]
    evidence = surprise.written[start].clip(max=MAX_SURPRISE) + SWAPPED * is_first
    places = np.r_[at, inner], np.r_[inner, at + 2], start, start + 1
    flags = np.ones(len(read), bool), is_first, ~is_first
    return Steps(*places, symbols[read], evidence, 0 * read, evidence, *flags)


def _of_phrases(phrases: Phrases, batch: Batch, surprise: Surprise, node: int) -> Steps:
    """Whole disguises that the restorer knows, such as those of `--pairs`."""
    arcs, changed = phrases.arcs(node), phrases.kind != KEEP
    span, length = (phrases.start[:, 0], phrases.end[:, -1]), changed.shape[1]
    # Misaligned pairs teach that a comma or half of a word is the word, so the floor counts only
    # what is written. `own` is shared among the characters that are read.
    is_content = (batch.tokens != BREAK) | (batch.codes == ord(EMOJI))
    least = MIN_IN_A_PHRASE * span_sums(is_content, *span).clip(max=length)
    own = np.maximum(span_sums(surprise.written, *span), least)
    each = (own // length).clip(max=MAX_SURPRISE)[:, None]
    evidence = (each - changed * (phrases.cost // changed.sum(1))[:, None]).ravel()
    yes, places = np.ones(len(evidence), bool), (arcs.source, arcs.target, arcs.start, arcs.end)
    return Steps(*places, arcs.token, evidence, 0 * evidence, evidence, yes, yes, yes)


def _noise(scan: Scan, surprise: Surprise) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start and end of each run that may be noise, and what skipping it adds.

    These are more than a restorer's gaps, which must spare negations and numbers: 六-合-彩.
    """
    batch, tokens = scan.batch, surprise.tokens
    is_text = ~batch.is_separator
    other, sign = (tokens <= LATIN) & is_text, (tokens == BREAK) & is_text
    # A letter or an emoji may be noise, or may be the word's next character.
    found = map(runs, (other, sign, sign & (batch.codes != ord(EMOJI))))
    keys = np.unique(np.concatenate([start * len(tokens) + end for start, end in found]))
    start, end = np.divmod(keys, len(tokens))
    letters, pauses, blanks = (
        span_sums(flags, start, end)
        for flags in (tokens != BREAK, _ENDS_A_CLAUSE[batch.codes], _BLANK[batch.codes])
    )
    added = np.select(
        [letters > 1, pauses > 0, letters > 0, blanks == end - start],
        [LETTERS_BETWEEN, PAUSE_BETWEEN, LETTER_BETWEEN, SPACE_BETWEEN],
        SYMBOLS_BETWEEN,
    )
    first, stop = runs((tokens >= LATIN) & (batch.codes == np.roll(batch.codes, 1)))
    start, end = np.r_[start, first], np.r_[end, stop]
    added = np.r_[added, np.full(len(first), REPEAT_BETWEEN)]
    kept = (end - start <= LONGEST_GAP) & is_text[start - 1] & is_text[end]
    return start[kept], end[kept], added[kept]


def _past(steps: Steps, start: np.ndarray, end: np.ndarray, added: np.ndarray) -> Steps:
    """A copy of each of the sorted `steps` that follow a gap, which starts before the gap."""
    first, stop = (steps.source.searchsorted(end, side) for side in ("left", "right"))
    gap, at, _ = ranges(first, stop - first)
    return _moved(rows_at(steps, at), start[gap], added[gap])


def _past_fillers(of_spans: Steps, surprise: Surprise) -> Steps:
    """The same for one Han character between two others: 贷啊款. The next must be plain."""
    han, link = surprise.tokens > LATIN, surprise.link
    is_loose = np.maximum(link[1:-2], link[2:-1]) < FIRM_LINK
    at = 1 + np.flatnonzero(han[:-2] & han[1:-1] & han[2:] & is_loose)
    return _moved(rows_at(of_spans, at + 1), at, FILLER_BETWEEN)._replace(form=0 * at)


def _moved(steps: Steps, source: np.ndarray, added: np.ndarray | int) -> Steps:
    return steps._replace(
        source=source,
        evidence=steps.evidence + added,
        disguised_evidence=steps.disguised_evidence + added,
        is_disguise=np.ones(len(source), bool),
        opens=np.zeros(len(source), bool),
    )
