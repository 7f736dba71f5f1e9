"""Disguises seldom come alone, so the signs of others nearby make each one cheaper.

A text is taken to have one of a few rates of disguise. Each rate takes its own discount off the
cost of every disguise, and a place gets the posterior mean of those, given its surroundings. Clean
text then needs strong evidence for an edit, and disguised text far less.

There are three families of disguise, each with its own rate. A writer who uses emoji has not
always swapped characters too.
"""

from typing import NamedTuple

import numpy as np

from zhadv.runtime.batch import Batch
from zhadv.runtime.channel import SWAP
from zhadv.runtime.phrases import Phrases
from zhadv.runtime.safety import IS_CANTONESE
from zhadv.runtime.scanning import Scan, Scanner
from zhadv.runtime.spelling import SURELY_PINYIN
from zhadv.runtime.tokens import BREAK, CODES, LATIN, NAT, NUMBER, TOKENS, in_eighths

#: In characters, on each side.
REACH = 32
#: The weight of a sign in the next character, which may be the same doubt seen from its other side.
NEIGHBOUR = 0.3
#: The families: one Han character for another, a swap, and all else, such as pinyin and noise.
FAMILIES = SUBSTITUTED, SWAPPED, NOT_HAN = range(3)
#: A reading with a lead over what is written below the first is no sign, and above the other, sure.
NO_SIGN = -12 * NAT
SURE = 6 * NAT
#: Names and typing errors use characters that are rarer than this less than evaders do. For each
#: nat of rarity, a discount grows by a share, up to a limit.
COMMON = -9 * NAT
BY_RARITY = 0.15
MOST_RARITY = 5 * NAT
#: A character rarer than this is not even used in names.
UNUSED = -16 * NAT
#: With this discount, a text is taken to be in disguise.
SUSPICIOUS = 0 * NAT
#: The language model knows no Cantonese, so there it must be this much surer: in effect, certain.
IN_CANTONESE = 24 * NAT
#: A text is Cantonese if it has this many different characters that only Cantonese uses.
CANTONESE_MARKERS = 2


class Rates(NamedTuple):
    #: The discount at each rate, in nats, and the log of its prior odds against the first.
    discounts: tuple[float, ...]
    priors: tuple[float, ...]
    #: The share of characters that are in disguise where the discount is 0.
    share: float


#: A model that has no corpus is often surprised by clean text, so its surprise proves less.
WITHOUT_A_CORPUS = Rates((-4, 1, 3.5, 4.5), (0, -3, -7.5, -16), 0.003)
WITH_A_CORPUS = Rates((-2, 1.5, 4, 5), (0, -1.5, -3.5, -14), 0.002)


class Discounts(NamedTuple):
    """For each offset, what comes off the cost of a disguise there."""

    by_signs: np.ndarray
    with_bias: np.ndarray
    for_swaps: np.ndarray

    def at(self, offsets: np.ndarray, is_risky: np.ndarray) -> np.ndarray:
        return np.where(is_risky, self.by_signs[offsets], self.with_bias[offsets])


def _is_cantonese(batch: Batch, is_odd: np.ndarray) -> np.ndarray:
    """Evaders use Cantonese characters too, but among many more that are odd in any Chinese."""
    at = np.flatnonzero(IS_CANTONESE[batch.codes])
    owners, _ = np.divmod(np.unique(batch.owner[at] * CODES + batch.codes[at]), CODES)
    markers, odd = (
        np.bincount(each, minlength=len(batch.texts)) for each in (owners, batch.owner[is_odd])
    )
    return ((markers >= CANTONESE_MARKERS) & (markers * 2 > odd))[batch.owner]


class Signs:
    def __init__(self, scanner: Scanner, across_families: float = 0) -> None:
        """`across_families` is the weight of a sign of one family, as evidence of the others."""
        self._across_families = across_families
        self._model = scanner.model
        self._script = scanner.script
        self._rates = WITH_A_CORPUS if self._model.has_a_corpus else WITHOUT_A_CORPUS
        rarity = (COMMON - self._model.frequency).clip(0, MOST_RARITY) / NAT
        rarity *= (TOKENS > LATIN) & (self._script <= 0)
        self._weights = 1 + BY_RARITY * rarity
        self._is_odd = (rarity == MOST_RARITY / NAT) & ~IS_CANTONESE
        # By lead, the log-likelihood ratio of each rate against the first, as whole numbers.
        discounts = np.array(self._rates.discounts)[:, None]
        leads = np.arange(NO_SIGN, SURE + 1) / NAT
        evidence = np.logaddexp(0, leads + discounts)
        evidence -= np.log1p(self._rates.share * np.exp(discounts))
        whole = np.rint((evidence[1:] - evidence[0]) * NAT**2).astype(np.intp)
        # What a plain character says against each rate, and what a lead adds to that.
        self._against, self._evidence = whole[:, :1, None], whole - whole[:, :1]
        self._discounts = discounts[1:, None]
        self._priors = np.array(self._rates.priors)[1:, None, None]

    def leads(self, scan: Scan, scores: np.ndarray) -> np.ndarray:
        """For each family and offset, how far the best other reading is ahead of what is written.

        `scores` are those of each span's readings.
        """
        batch, spans, gaps, tokens = scan.batch, scan.spans, scan.gaps, scan.written.tokens
        size = len(batch.text)
        best = scores[:, 1:].max(1).astype(np.intp)
        leads = np.full((len(FAMILIES), size), NO_SIGN)
        family = np.where(tokens > LATIN, SUBSTITUTED, NOT_HAN)
        leads[family, batch.offsets] = best[:size] - scores[:size, 0]
        # Text that is traditional throughout is not in disguise.
        script = self._script[batch.codes]
        leads[SUBSTITUTED, (script > 0) & (batch.sums(script, REACH) > 2)] = NO_SIGN
        others = leads[NOT_HAN]
        split = size + np.flatnonzero(tokens[spans.start[size:]] != LATIN)
        at = spans.start[split]
        others[at] = np.maximum(others[at], best[split] - scores[at, 0] - scores[at + 1, 0])
        joined = self._model.gain(tokens[gaps.start - 1], tokens[gaps.end])
        lead = joined - gaps.cost - self._model.alone[BREAK] - NAT
        np.maximum.at(others, gaps.start, np.where(gaps.needs_signs, NO_SIGN, lead))
        others[scan.written.is_spelt] = NO_SIGN
        spelt = scan.spelt_start
        others[spelt] = scan.written.keep_cost[spelt] - SURELY_PINYIN + SURE // 2
        # Twins and invisible marks are sure signs, but Chinese text has many full-width letters.
        marks = (fold for fold in batch.folds if not fold.replacement.encode().isalnum())
        folds = [fold.start for fold in marks if fold.strategy]
        leads[:, batch.folded_at[folds].clip(max=size - 1)] = SURE
        return leads

    def discounts(self, scan: Scan, leads: np.ndarray, restore_bias: float = 0) -> Discounts:
        batch, is_han = scan.batch, scan.written.tokens > LATIN
        means = self._mean_discounts(batch, is_han, leads.clip(NO_SIGN, SURE) - NO_SIGN)
        own = np.where(is_han, self._weights[batch.codes] * means[SUBSTITUTED], means[NOT_HAN])
        both = by_signs, _ = in_eighths(np.array([own, means[SWAPPED]]), np.intp)
        # A quiet text is no reason to doubt letters, emoji or characters that nobody uses.
        is_unused = (self._model.frequency[batch.codes] < UNUSED) & (batch.tokens > LATIN)
        in_sight = scan.written.may_be_han | is_unused
        by_signs[in_sight] = by_signs[in_sight].clip(0)
        both[:, _is_cantonese(batch, self._is_odd[batch.codes])] = -IN_CANTONESE
        # Nothing makes a digit more likely to be a disguise, or its number might change.
        by_signs[(batch.tokens == NUMBER) & ~scan.written.is_spelt] = 0
        biased = np.maximum(both, round(restore_bias * NAT)) if restore_bias > 0 else both
        return Discounts(by_signs, *biased)

    def _mean_discounts(self, batch: Batch, is_han: np.ndarray, leads: np.ndarray) -> np.ndarray:
        """For each family and offset. The arrays here have the rate as their first axis."""
        signs = self._evidence.take(leads, 1)
        across = (self._across_families * signs.max(1, keepdims=True)).astype(np.intp)
        # Only a Han character counts against a high rate by being plain.
        signs = np.maximum(signs, across) + self._against * is_han
        near = batch.sums(signs, 1)
        others = batch.sums(signs, REACH) - near + NEIGHBOUR * (near - signs)
        odds = np.exp(others / NAT**2 + self._priors)
        return (self._rates.discounts[0] + (odds * self._discounts).sum(0)) / (1 + odds.sum(0))


def add_phrase_leads(leads: np.ndarray, scan: Scan, phrases: Phrases, lead: np.ndarray) -> None:
    """Raise `leads` where a phrase starts, in that phrase's family."""
    is_han = (scan.written.tokens[phrases.start] > LATIN).all(1)
    family = np.where(is_han, SUBSTITUTED, NOT_HAN)
    family[(phrases.kind == SWAP).any(1)] = SWAPPED
    # Letters are a sign by themselves, whatever word they may spell.
    lead = np.where(scan.written.is_spelt[phrases.start[:, 0]], NO_SIGN, lead)
    np.maximum.at(leads, (family, phrases.start[:, 0]), lead)
