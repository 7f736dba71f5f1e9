"""Word mover's distance, with a stated cost for the unknown words that attacks make."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from zhadv.core.errors import import_extra
from zhadv.core.text import segment

#: The distance between unrelated unit vectors. Dropping unknown words would flatter an attack.
UNKNOWN_WORD_COST = 2**0.5


def word_movers_distance(first: str, second: str, vectors: Mapping[str, np.ndarray]) -> float:
    """Over vectors scaled to unit length. A word moves to itself for nothing, known or not."""
    here, there = Counter(segment(first)), Counter(segment(second))
    if not here or not there:
        return UNKNOWN_WORD_COST * bool(here or there)
    # What both texts share stays in place, which leaves a small problem however long they are.
    surplus = {w: here[w] / here.total() - there[w] / there.total() for w in here | there}
    sources = [word for word, mass in surplus.items() if mass > 0]
    sinks = [word for word, mass in surplus.items() if mass < 0]
    if not sources:
        return 0.0
    unknown = np.zeros(len(next(iter(vectors.values()))))

    def unit_vectors(words: list[str]) -> np.ndarray:
        matrix = np.array([vectors.get(word, unknown) for word in words], dtype=np.float64)
        return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)

    # A zero vector's cosine with anything is 0, which gives UNKNOWN_WORD_COST.
    costs = np.sqrt(np.maximum(2 - 2 * unit_vectors(sources) @ unit_vectors(sinks).T, 0))
    masses = [np.abs([surplus[word] for word in words]) for words in (sources, sinks)]
    return float(import_extra("ot", "wmd").emd2(*masses, costs))
