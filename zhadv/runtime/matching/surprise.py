"""How unlikely a batch is as clean text. A disguised word must explain it better than that."""

from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import ranges
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.reading_scores import ReadingScorer
from zhadv.runtime.scanning import Scan, Scanner
from zhadv.runtime.signs import Signs
from zhadv.runtime.tokens import LATIN, NAT, TOKENS

#: The signs of other disguises never count against a match by more than this. They would in
#: Cantonese, and an evader could then hide behind two Cantonese characters.
LEAST_SIGNS = -4 * NAT
#: A disguise of any family shows that the writer wants to evade a list.
ACROSS_FAMILIES = 0.6


class Surprise(NamedTuple):
    """For each offset, in eighths of a nat."""

    #: Simplified, since traditional text is clean text too.
    tokens: np.ndarray
    #: The token that the restorer finds likeliest there.
    likeliest: np.ndarray
    #: The negative log-probability of what is written.
    written: np.ndarray
    #: What the token gains from those before it. A word seldom starts where this is high.
    link: np.ndarray
    #: Whether some word holds the token and the one before it.
    in_word: np.ndarray
    #: The restorer's discount for other disguises nearby.
    signs: np.ndarray


class SurpriseMeter:
    """`plain` has the simplified form of each code."""

    def __init__(self, scanner: Scanner, plain: np.ndarray) -> None:
        self._channel, self._model, self._tokens = scanner.channel, scanner.model, TOKENS[plain]
        self._scorer = ReadingScorer(scanner.channel, scanner.model)
        self._signs = Signs(scanner, ACROSS_FAMILIES)

    def measure(self, scan: Scan) -> Surprise:
        size, is_spelt = len(scan.batch.text), scan.written.is_spelt
        tokens = np.where(is_spelt, LATIN, self._tokens[scan.batch.codes])
        link, in_word = _links(tokens, self._model)
        written = scan.written.keep_cost - self._model.alone[tokens] - link[:-1]
        # The language model takes a spelt word for one token, so its letters share the cost.
        length = scan.spelt_end - scan.spelt_start
        word, letter, _ = ranges(scan.spelt_start, length)
        written[letter] = (written[scan.spelt_start] // length)[word]

        scores = self._scorer.scores(scan.spans)
        signs = self._signs.discounts(scan, self._signs.leads(scan, scores)).by_signs
        signs = signs.clip(LEAST_SIGNS)
        column = scores[:size].argmax(1)
        likeliest = np.where(column, self._channel.tokens[scan.spans.row[:size], column], tokens)
        return Surprise(tokens, likeliest, written, link, in_word, signs)


def _links(tokens: np.ndarray, model: LanguageModel) -> tuple[np.ndarray, np.ndarray]:
    """`link` and `in_word`, up to the end of the text. Two links share the gain of a triple."""
    ranks = model.rank[tokens]
    link = np.r_[0, model.pair_gain(ranks[:-1], ranks[1:]), 0].astype(np.intp)
    known, in_word = np.flatnonzero(link), np.zeros(len(link), bool)
    pair, _ = model.context(ranks[known - 1], ranks[known])
    in_word[known] = model.pair_in_word[pair]
    goes_on = link[known + 1] > 0
    middle = known[goes_on]
    half = model.triple_gain(pair[goes_on], ranks[middle + 1]) // 2
    link[middle] += half
    link[middle + 1] += half
    return link, in_word
