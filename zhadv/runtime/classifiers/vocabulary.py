"""Turns units into embedding rows. Needs no torch, so that cached scorers start quickly."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

# Enough for any Chinese word; it stops one long URL from widening every row.
MAX_SPELLED_CHARACTERS = 6

#: One token's embedding rows, and their weights.
Bag = tuple[list[int], list[float]]


class Bags(NamedTuple):
    """For each token, the embedding rows to add up and their weights. Both are (tokens, width)."""

    rows: np.ndarray
    weights: np.ndarray


@dataclass
class Vocabulary:
    """A token's vector is the sum of its known features, and zero if it has none.

    The features are the token itself; with `spelled`, a word's characters; and each character's
    `traits`, such as its sound and its components. The fields are plain JSON.
    """

    features: list[str]
    spelled: bool = False
    traits: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        texts: Iterable[Sequence[str]],
        *,
        min_count: int = 2,
        spelled: bool = False,
        traits: Mapping[str, Sequence[str]] | None = None,
    ) -> "Vocabulary":
        blank = cls([], spelled, traits or {})
        counts: Counter[str] = Counter()
        for token, count in Counter(chain.from_iterable(texts)).items():
            for feature, _ in blank._weighted_features(token):
                counts[feature] += count
        kept = sorted(feature for feature, count in counts.items() if count >= min_count)
        return cls(kept or [""], spelled, blank.traits)

    @cached_property
    def index(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    @cached_property
    def _character_bags(self) -> dict[str, Bag]:
        """Those met so far. It holds only known characters, so it cannot grow without limit."""
        return {}

    def bags(self, tokens: Sequence[str]) -> Bags:
        known = [self._character_bags.get(token) or self._bag(token) for token in tokens]
        sizes = np.array([len(rows) for rows, _ in known], np.intp)
        filled = np.arange(sizes.max(initial=1)) < sizes[:, None]
        bags = Bags(np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32))
        bags.rows[filled] = [*chain.from_iterable(rows for rows, _ in known)]
        bags.weights[filled] = [*chain.from_iterable(weights for _, weights in known)]
        return bags

    def _bag(self, token: str) -> Bag:
        index = self.index
        known = [pair for pair in self._weighted_features(token) if pair[0] in index]
        bag = [index[name] for name, _ in known], [weight for _, weight in known]
        if known and len(token) == 1:
            self._character_bags[token] = bag
        return bag

    def _weighted_features(self, token: str) -> list[tuple[str, float]]:
        if not token:
            return []
        features = [(token, 1.0)]
        chars = token[:MAX_SPELLED_CHARACTERS]
        weight = len(chars) ** -0.5
        if self.spelled and len(token) > 1:
            features += [(char, weight) for char in chars]
        if self.traits:
            features += [(trait, weight) for char in chars for trait in self.traits.get(char, ())]
        return features


class TokenBatch(NamedTuple):
    """`ids` is (texts, longest), and indexes `bags`. Id 0 pads, and its vector is zero."""

    bags: Bags
    ids: np.ndarray
    lengths: np.ndarray


class EncodedTexts:
    """Tokenised texts, from which batches are cut and padded to their own longest text."""

    def __init__(self, texts: Sequence[Sequence[str]], vocabulary: Vocabulary) -> None:
        tokens = {"": 0}
        flat = [tokens.setdefault(token, len(tokens)) for text in texts for token in text]
        self.lengths = np.array([len(text) for text in texts], dtype=np.int64)
        self._starts = self.lengths.cumsum() - self.lengths
        self._flat = np.array([*flat, 0], dtype=np.int32)
        self._bags = vocabulary.bags(list(tokens))

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, rows: np.ndarray) -> TokenBatch:
        lengths = self.lengths[rows]
        steps = np.arange(lengths.max(initial=1))
        ids = self._flat[np.where(steps < lengths[:, None], self._starts[rows, None] + steps, -1)]
        present = np.zeros(len(self._bags.rows), dtype=bool)
        present[0] = present[ids] = True
        bags = Bags(self._bags.rows[present], self._bags.weights[present])
        return TokenBatch(bags, (present.cumsum() - 1)[ids], lengths)
