"""A character trigram model of clean text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zhadv.runtime.arrays import find_keys
from zhadv.runtime.tokens import BREAK, NAT

#: Only this many of the commonest tokens are in n-grams, so that pairs fit a dense table.
RANKS = 6144
#: A corpus whose clauses start with fewer different characters is too small to rely on.
LEAST_OPENERS = 800
#: Two characters count as a word only if they gain this much as a pair.
WORD_GAIN = 2 * NAT


@dataclass(frozen=True)
class LanguageModel:
    """A text's log-probability is the sum of what its tokens, pairs and triples add."""

    #: By token: its back-off score, its unigram log-probability, and its rank (0 for none).
    alone: np.ndarray
    frequency: np.ndarray
    rank: np.ndarray
    #: Sorted `RANKS * first + second`, what each gains, and what it loses as a context.
    pairs: np.ndarray
    pair_gains: np.ndarray
    pair_losses: np.ndarray
    #: Sorted `RANKS * index of the first pair + third`, and what each gains.
    triples: np.ndarray
    triple_gains: np.ndarray
    #: For each pair, whether some word holds it.
    pair_in_word: np.ndarray

    @cached_property
    def _dense_gains(self) -> np.ndarray:
        table = np.zeros(RANKS * RANKS, np.uint8)
        table[self.pairs] = self.pair_gains
        return table

    @property
    def has_a_corpus(self) -> bool:
        """Only a corpus shows which characters start a clause, so a count of those tells."""
        return bool(np.count_nonzero(self.pairs // RANKS == self.rank[BREAK]) >= LEAST_OPENERS)

    def pair_gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """For two arrays of ranks, which broadcast."""
        return self._dense_gains.take(first.astype(np.intp) * RANKS + second)

    def context(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For known pairs of ranks: their indices, and their losses as contexts."""
        at = self.pairs.searchsorted(first.astype(np.uint32) * np.uint32(RANKS) + second)
        return at, self.pair_losses[at]

    def triple_gain(self, context: np.ndarray, third: np.ndarray) -> np.ndarray:
        at = find_keys(self.triples, (context * RANKS + third).astype(np.uint32))
        return self.triple_gains[at] * (at >= 0)

    def gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """As `pair_gain`, for tokens."""
        return self.pair_gain(self.rank[first], self.rank[second]).astype(np.intp)

    def in_a_word(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether some word holds each pair of tokens."""
        at = self._pair_index(first, second)
        return self.pair_in_word[at] & (at >= 0)

    def knows(self, first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
        """Whether each triple of tokens has been seen."""
        at = self._pair_index(first, second)
        return (self.triple_gain(np.maximum(at, 0), self.rank[third]) > 0) & (at >= 0)

    def _pair_index(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return find_keys(self.pairs, self.rank[first].astype(np.uint32) * RANKS + self.rank[second])
