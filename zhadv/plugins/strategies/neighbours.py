"""TextFooler's synonyms: a word's nearest neighbours in the user's vectors."""

from functools import lru_cache

import numpy as np

# The paper's N.
NEIGHBOURS = 50
# The paper's δ.
LEAST_COSINE = 0.7


class Neighbours:
    def __init__(self, vectors: dict[str, np.ndarray]) -> None:
        self._words = list(vectors)
        self._rows = {word: row for row, word in enumerate(self._words)}
        matrix = np.stack(list(vectors.values()))
        self._matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
        self.nearest = lru_cache(maxsize=20_000)(self._find_neighbours)

    def _find_neighbours(self, word: str) -> list[tuple[str, float]]:
        if word not in self._rows:
            return []
        cosines = self._matrix @ self._matrix[self._rows[word]]
        near = sorted(np.flatnonzero(cosines >= LEAST_COSINE), key=lambda row: -cosines[row])
        found = [(self._words[row], min(float(cosines[row]), 1.0)) for row in near]
        return [pair for pair in found if pair[0] != word][:NEIGHBOURS]
