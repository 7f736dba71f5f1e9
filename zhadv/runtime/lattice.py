"""Lays out the ways to read a batch of texts, as arcs for the decoder."""

from collections.abc import Sequence

import numpy as np

from zhadv.runtime.arrays import flagged, joined, members, rows_at, stacked
from zhadv.runtime.channel import KEEP, NO_READING, SWAP, TRADITIONAL, WIDTH
from zhadv.runtime.decoding import Arcs, simple_arcs
from zhadv.runtime.language import WORD_GAIN
from zhadv.runtime.phrases import KnownPhrases, Phrases, swaps
from zhadv.runtime.reading_scores import IMPOSSIBLE, ReadingScorer
from zhadv.runtime.safety import risks
from zhadv.runtime.scanning import Scan, Scanner
from zhadv.runtime.seeking import Occurrences, SoundTable, WordSeeker
from zhadv.runtime.signs import SUSPICIOUS, Discounts, Signs, add_phrase_leads
from zhadv.runtime.tokens import LATIN, NAT, TOKENS

#: A reading goes to the decoder only if its score is this near to the best.
MARGIN = 5 * NAT
#: Readings for each span, and words for each stretch. The decoder's work grows with the cube.
MOST_READINGS = 4
#: A listed word is one that people want to hide, so this comes off each character's disguise.
LISTED_BONUS = 7 * NAT
#: The same for letters and emoji, which stand for so many characters that they prove less.
LISTED_BONUS_OF_LETTERS = 6 * NAT
#: A listed word's bonus makes it likely in clean text too, so as a sign it counts this much less.
LISTED_AS_A_SIGN = 5 * NAT
#: The share of the discount for other disguises nearby that a listed word gets.
LISTED_DISCOUNT = 0.1
#: People disguise a word as a whole, so each character after the first costs this much less.
WHOLE_WORD = 3 * NAT
#: The surcharge on dropping noise in a quiet text is at most this.
LEAST_GAP_DISCOUNT = -2 * NAT
#: The share of that discount that noise inside a sought word gets.
GAP_DISCOUNT = 0.7


class LatticeBuilder:
    """`listed` words are sought everywhere, and those of the `vocabulary` where there is doubt."""

    def __init__(self, scanner: Scanner, listed: Sequence[str], vocabulary: Sequence[str]) -> None:
        self._channel, self._model = channel, model = scanner.channel, scanner.model
        self._scorer = ReadingScorer(channel, model)
        self._has_other_script = np.any(channel.kinds == TRADITIONAL, axis=1)
        self._signs = Signs(scanner)
        self._known = KnownPhrases(channel)
        sounds = SoundTable(scanner)
        self._listed = WordSeeker(listed, scanner, sounds)
        self._vocabulary = WordSeeker(vocabulary, scanner, sounds)

    def build(self, scan: Scan, restore_bias: float) -> Arcs:
        batch, spans, written, model = scan.batch, scan.spans, scan.written, self._model
        scores = self._scorer.scores(spans)
        column = scores.argmax(1)
        likeliest = np.where(column, self._channel.tokens[spans.row, column], spans.token.clip(0))
        phrases = [*swaps(scan, model), *self._known.find(scan)]
        listed = [self._as_phrases(scan, found, True) for found in self._listed.seek(scan)]
        doubts = [0] * len(phrases) + [LISTED_AS_A_SIGN] * len(listed)
        phrases += listed
        leads = [some.lead(scan, model, likeliest) for some in phrases]
        signs = self._signs.leads(scan, scores)
        for some, lead, doubt in zip(phrases, leads, doubts, strict=True):
            add_phrase_leads(signs, scan, some, lead - doubt)
        nearby = self._signs.discounts(scan, signs, restore_bias)
        # Other words are sought only where the signs point, and what is found is a further sign.
        before = signs.copy()
        for found in self._vocabulary.seek(scan, self._doubtful(scan, nearby)):
            phrases.append(self._as_phrases(scan, found, False))
            leads.append(phrases[-1].lead(scan, model, likeliest))
            add_phrase_leads(signs, scan, phrases[-1], leads[-1])
        if (signs != before).any():
            nearby = self._signs.discounts(scan, signs, restore_bias)

        plain = flagged(~written.is_spelt)
        start, end, keep_cost = scan.spelt_start, scan.spelt_end, written.keep_cost
        parts = [
            simple_arcs(
                plain, plain + 1, batch.codes[plain], keep_cost[plain], KEEP, spans.row[plain]
            ),
            simple_arcs(start, end, ord("a"), keep_cost[start], KEEP, 0),
            self._readings(scan, scores, nearby),
        ]
        # The decoder needs a way into every arc, and not every letter starts a piece.
        is_reached = np.zeros(len(batch.text) + 1, bool)
        is_reached[np.concatenate([part.target for part in parts])] = True
        node = len(is_reached)
        for some, lead in zip(phrases, leads, strict=True):
            if likely := _likely(some, lead, nearby):
                parts.append(rows_at(likely, is_reached[likely.start[:, 0]]).arcs(node))
                node += len(parts[-1].source)
        return _with_skips(stacked(parts), scan, nearby, node, restore_bias > 0)

    def _doubtful(self, scan: Scan, nearby: Discounts) -> np.ndarray:
        """For each span, whether it is worth trying as a character of any word."""
        spans, tokens = scan.spans, scan.written.tokens
        gains = self._model.gain(tokens[:-1], tokens[1:]) * (
            np.minimum(tokens[:-1], tokens[1:]) > LATIN
        )
        # A character that makes a word with neither neighbour may be in disguise.
        is_loose = np.maximum(joined(0, gains), joined(gains, 0)) < WORD_GAIN
        is_loose &= nearby.by_signs > SUSPICIOUS
        return (is_loose | scan.written.may_be_han)[spans.start] | (spans.token < 0)

    def _as_phrases(self, scan: Scan, found: Occurrences, is_listed: bool) -> Phrases:
        changed = found.kind != KEEP
        found = rows_at(found, changed.any(1) | (is_listed & (found.gap >= 0).any(1)))
        _, start, end, code, costs, kind, gap = found
        changed = kind != KEEP
        is_risky, added = risks(scan.batch.codes, start, end, code)
        count = changed.sum(1)
        if is_listed:
            is_han = scan.written.tokens[start] > LATIN
            cost = (costs - np.where(is_han, LISTED_BONUS, LISTED_BONUS_OF_LETTERS)).clip(0).sum(1)
            discounts = LISTED_DISCOUNT * changed
        else:
            cost, discounts = costs.sum(1) - WHOLE_WORD * (count - 1), 1.0 * changed
        gaps, discounts = scan.gaps, discounts + (gap >= 0) * GAP_DISCOUNT
        cost += (added * changed + joined(gaps.cost_in_word + gaps.keep_penalty, 0)[gap]).sum(1)
        is_risky = (is_risky & changed).any(1) | joined(gaps.is_risky, False)[gap].any(1)
        return Phrases(start, end, code, kind, cost, discounts, is_risky)

    def _readings(self, scan: Scan, scores: np.ndarray, nearby: Discounts) -> Arcs:
        spans, channel = scan.spans, self._channel
        discount = nearby.with_bias[spans.start]
        # A traditional form is simplified in any text. Only its other readings are doubted.
        at = flagged((discount < 0) & self._has_other_script[spans.row])
        is_other = channel.kinds[spans.row[at], 1:] != TRADITIONAL
        scores[at, 1:] += (discount[at, None] * is_other).astype(scores.dtype)
        discount[at] = 0
        written = scores[:, 0] - discount
        scores[:, 0] = IMPOSSIBLE
        best = scores.max(1)
        floor = np.maximum(np.maximum(best, written) - MARGIN, IMPOSSIBLE // 2)
        live = flagged(best >= floor)
        found = []
        for _ in range(MOST_READINGS if len(live) else 1):
            column = scores[live].argmax(1)
            near = scores[live, column] >= floor[live]
            live, column = live[near], column[near]
            scores[live, column] = IMPOSSIBLE
            found.append((live, column))
        span, column = map(np.concatenate, zip(*found, strict=True))
        start, end, row = spans.start[span], spans.end[span], spans.row[span]
        cell = row * WIDTH + column
        token = channel.tokens.take(cell)
        is_risky, added = risks(scan.batch.codes, start, end, token)
        kind, discount = channel.kinds.take(cell), nearby.at(start, is_risky)
        discount[(kind == TRADITIONAL) & (discount < 0)] = 0
        arcs = simple_arcs(
            start, end, token, channel.costs.take(cell) + added - discount, kind, row
        )
        # In text that shows no disguise, an everyday character is never a negation or a numeral.
        return rows_at(arcs, added < np.where(nearby.by_signs[start] > SUSPICIOUS, NO_READING, 1))


def _likely(phrases: Phrases, lead: np.ndarray, nearby: Discounts) -> Phrases | None:
    """The best few for each stretch of text, after their discount."""
    start, end = phrases.start[:, 0], phrases.end[:, -1]
    each = nearby.at(phrases.start, phrases.is_risky[:, None])
    each = np.where(phrases.kind == SWAP, nearby.for_swaps[phrases.start], each)
    discount = np.rint((each * phrases.discounts).sum(1)).astype(np.intp)
    lead = lead + discount
    if not len(at := flagged(lead > -MARGIN)):
        return None
    at = at[np.lexsort((-lead[at], end[at], start[at]))]
    stretch = start[at] * (end.max(initial=0) + 1) + end[at]
    first = stretch.searchsorted(stretch)
    at = at[(np.arange(len(at)) - first < MOST_READINGS) & (lead[at] > lead[at[first]] - MARGIN)]
    return rows_at(phrases._replace(cost=phrases.cost - discount), at)


def _with_skips(arcs: Arcs, scan: Scan, nearby: Discounts, nodes: int, is_eager: bool) -> Arcs:
    """Each arc that leads up to a gap gets a copy whose target lies past it."""
    gaps = scan.gaps
    discount = nearby.at(gaps.start, gaps.is_risky).clip(LEAST_GAP_DISCOUNT)
    cost = gaps.cost + gaps.keep_penalty - discount
    allowed = (~gaps.needs_signs | (discount > SUSPICIOUS)) & (~gaps.needs_bias | is_eager)
    if not len(at := flagged(allowed & (gaps.cost < NO_READING))):
        return arcs
    at = at[np.argsort(gaps.start[at], kind="stable")]
    counts = np.bincount(gaps.start[at], minlength=nodes)
    leading = flagged((counts[arcs.target] > 0) & (TOKENS[arcs.token] > LATIN))
    twin, gap, _ = members(arcs.target[leading], counts)
    twins, gap = rows_at(arcs, leading[twin]), at[gap]
    return stacked([arcs, twins._replace(target=gaps.end[gap], cost=twins.cost + cost[gap])])
