"""The geometry of SSU: rings around the densest point of the largest class."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.utils.extmath import randomized_svd

from zhadv.core.errors import ZhadvError
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.tfidf import as_matrix, fit_tfidf

# The space, the radius and the densest point are all estimated from this many rows.
SAMPLE = 3000
# In full TF-IDF space nearly every pair of texts is equally far apart.
DIMENSIONS = 32
# Density is closeness to this share of the sample, so that a few copies of a text are no peak.
NEIGHBOURHOOD = 0.1


def text_points(
    texts: Sequence[str], settings: TrainSettings, rng: np.random.Generator
) -> np.ndarray:
    """The texts' TF-IDF, reduced by a truncated SVD."""
    sample = [texts[row] for row in rng.permutation(len(texts))[:SAMPLE]]
    try:
        tfidf, features = fit_tfidf(sample, settings.unit)
    except ZhadvError:  # With no features, the texts are all alike.
        return np.zeros((len(texts), 1))
    _, _, axes = randomized_svd(features, DIMENSIONS, random_state=settings.seed)
    projection = np.ascontiguousarray(axes.T)
    return tfidf.apply(lambda chunk: as_matrix(chunk, tfidf) @ projection, texts)


def layers(points: np.ndarray, rings: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows in each ring of the dense zone, then in the boundary layer, one ring further."""
    sample = points[rng.permutation(len(points))[:SAMPLE]]
    pairs = pdist(sample)
    if not pairs.any():
        return [np.arange(len(points))]
    nearest = np.sort(squareform(pairs))[:, : 2 + int(NEIGHBOURHOOD * len(sample))]
    centre = sample[nearest.mean(1).argmin()]
    ring = np.linalg.norm(points - centre, axis=1) // (pairs.mean() / rings)
    return [np.flatnonzero(ring == number) for number in range(rings + 1)]
