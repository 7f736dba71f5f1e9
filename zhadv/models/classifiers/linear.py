"""`linear` and `nbsvm`: a weight for each n-gram and label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save
from scipy.sparse import csr_array

from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.base import WEIGHTS, Classifier, Traits
from zhadv.models.classifiers.problems import problems
from zhadv.models.classifiers.tfidf import Tfidf
from zhadv.models.logistic import fit_logistic

INVERSE_PENALTY = 10.0
# The weight and bias of each column of logits.
Fitted = tuple[np.ndarray, np.ndarray]


class LinearClassifier(Classifier):
    def __init__(
        self,
        settings: TrainSettings,
        labels: Sequence[str],
        multi_label: bool,
        tfidf: Tfidf,
        weight: np.ndarray,
        bias: np.ndarray,
    ) -> None:
        super().__init__(settings, labels, multi_label)
        self.tfidf = tfidf
        self.weight = np.ascontiguousarray(weight).reshape(len(tfidf.features), len(labels))
        self.bias = bias

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        return self.tfidf.apply(lambda features: features @ self.weight + self.bias, texts)

    def write_files(self, folder: Path) -> None:
        self.tfidf.write(folder)
        (folder / WEIGHTS).write_bytes(save({"weight": self.weight, "bias": self.bias}))


def read(
    folder: Path, settings: TrainSettings, labels: list[str], multi_label: bool, device: str
) -> LinearClassifier:
    arrays = load((folder / WEIGHTS).read_bytes())
    tfidf = Tfidf.read(folder, settings.unit)
    return LinearClassifier(settings, labels, multi_label, tfidf, **arrays)


def fit(corpus: Corpus, settings: TrainSettings, traits: Traits | None) -> LinearClassifier:
    tfidf, features = Tfidf.fit(corpus.texts, settings.unit, traits)
    regress = _nbsvm if settings.model == "nbsvm" else _logistic
    fitted = [regress(*problem) for problem in problems(features, corpus, settings)]
    weight, bias = (np.hstack(parts) for parts in zip(*fitted, strict=True))
    if not corpus.multi_label and len(corpus.classes) == 2:
        # One logit serves two classes; the first class's is zero.
        weight, bias = np.pad(weight, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return LinearClassifier(settings, corpus.classes, corpus.multi_label, tfidf, weight, bias)


def _logistic(features: csr_array, targets: np.ndarray) -> Fitted:
    return fit_logistic(features, targets, INVERSE_PENALTY)


def _nbsvm(features: csr_array, targets: np.ndarray) -> Fitted:
    """Each class against the rest, on features scaled by their naive Bayes log-count ratio."""
    weights, biases = [], []
    for target in range(targets.max() + 1) if targets.max() > 1 else [1]:
        inside = targets == target
        ratio = np.log(_smoothed_mean(features, inside) / _smoothed_mean(features, ~inside))
        weight, bias = _logistic(features.multiply(ratio).tocsr(), inside)
        weights.append(weight * ratio[:, None])
        biases.append(bias)
    return np.hstack(weights), np.hstack(biases)


def _smoothed_mean(features: csr_array, rows: np.ndarray) -> np.ndarray:
    return (rows @ features + 1) / (rows.sum() + 1)
