"""Selects the surface features that `ssu-bg` reads beside the text."""

import numpy as np

from zhadv.core.rows import Corpus
from zhadv.models.classifiers.indicators import indicators
from zhadv.runtime.classifiers.surface import Surface, feature_table, measure

KEPT = 8


def fit_surface(corpus: Corpus) -> Surface:
    """Keep the features whose absolute correlations with the labels have the highest sum."""
    names = list(measure(""))
    table = feature_table(corpus.texts, names)
    truth = indicators(corpus.labels, corpus.classes)
    means, spreads = table.mean(0), _spread(table)
    correlations = ((table - means) / spreads).T @ truth / _spread(truth) / len(table)
    kept = np.argsort(-np.abs(correlations).sum(1), kind="stable")[:KEPT]
    return Surface([names[i] for i in kept], means[kept].tolist(), spreads[kept].tolist())


def _spread(table: np.ndarray) -> np.ndarray:
    """Each column's standard deviation, or 1 where it is constant."""
    return np.where(table.max(0) > table.min(0), table.std(0), 1)
