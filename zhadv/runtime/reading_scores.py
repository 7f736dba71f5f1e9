"""Scores every reading of every span by its neighbours alone, to leave the search only a few."""

from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import flagged
from zhadv.runtime.channel import NO_READING, WIDTH, Channel
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.tokens import NAT

IMPOSSIBLE = -4000
#: Two neighbours that gain less than this as they are written may both be disguised.
WEAK_PAIR = 2 * NAT
#: How many readings of each are then tried together, unless both are surely disguised.
NARROW = 8
PAIRS_AT_ONCE = 1 << 18


class Spans(NamedTuple):
    """Stretches of text that may each stand for one character, by the channel's `row`."""

    start: np.ndarray
    end: np.ndarray
    row: np.ndarray
    #: What it is if it is left as written, or -1 if it cannot be.
    token: np.ndarray
    #: What it costs to leave it so.
    keep_cost: np.ndarray
    #: The indices of its neighbours.
    left: np.ndarray
    right: np.ndarray


class ReadingScorer:
    def __init__(self, channel: Channel, model: LanguageModel) -> None:
        self._model = model
        self._ranks = model.rank[channel.tokens]
        self._priors = model.alone[channel.tokens] - channel.costs
        self._priors[channel.costs == NO_READING] = IMPOSSIBLE

    def scores(self, spans: Spans) -> np.ndarray:
        """One row per span, with the channel's columns. The first is the span as it is written."""
        gain = self._model.pair_gain
        ranks, priors = self._ranks.take(spans.row, 0), self._priors.take(spans.row, 0)
        ranks[:, 0] = self._model.rank[spans.token]
        priors[:, 0] = np.where(spans.token < 0, IMPOSSIBLE, self._model.alone[spans.token])
        priors[:, 0] -= spans.keep_cost

        # First against each neighbour as it is written, or as it most likely stands for.
        disguised = priors[:, 1] > priors[:, 0]
        likeliest = np.where(disguised, ranks[:, 1], ranks[:, 0])
        from_left = gain(likeliest[spans.left, None], ranks).astype(np.int16)
        from_right = gain(ranks, likeliest[spans.right, None]).astype(np.int16)

        # Then, where that pair is in doubt, against the neighbour's other readings too.
        first = flagged(spans.left[spans.right] == np.arange(len(ranks)))
        first = first[
            (priors[first, 1] > IMPOSSIBLE) & (priors[spans.right[first], 1] > IMPOSSIBLE)
        ]
        second = spans.right[first]
        both = disguised[first] & disguised[second]
        weak = (from_right[first, 0] < WEAK_PAIR) | disguised[first] | disguised[second]
        updates = []
        blocks = [*_blocks(weak & ~both, NARROW), *_blocks(both, WIDTH)]
        for doubtful, width in blocks:
            a, b = first[doubtful], second[doubtful]
            # Spans run along the last axis, where numpy takes maxima fastest.
            ranks_a, ranks_b = ranks[a, :width].T.copy(), ranks[b, :width].T.copy()
            gains = gain(ranks_a[:, None], ranks_b[None])
            ahead = _behind_the_best((priors[a, :width] + from_left[a, :width]).T.copy())
            behind = _behind_the_best((priors[b, :width] + from_right[b, :width]).T.copy())
            updates.append((from_left, b, (gains + ahead[:, None]).max(0).T))
            updates.append((from_right, a, (gains + behind[None]).max(1).T))
        for side, at, found in updates:
            side[at, : found.shape[1]] = np.maximum(side[at, : found.shape[1]], found)
        return priors + from_left + from_right


def _blocks(chosen: np.ndarray, width: int) -> list[tuple[np.ndarray, int]]:
    at, size = flagged(chosen), PAIRS_AT_ONCE // width**2
    return [(at[start : start + size], width) for start in range(0, len(at), size)]


def _behind_the_best(scores: np.ndarray) -> np.ndarray:
    return scores - scores.max(0)
