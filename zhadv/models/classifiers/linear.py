"""`linear` and `nbsvm`: a weight for each n-gram and label."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.base import Classifier, Traits
from zhadv.models.classifiers.indicators import indicators
from zhadv.models.classifiers.problems import problems
from zhadv.models.logistic import fit_logistic
from zhadv.models.many_classes import fit_each_class, log_count_ratio, too_many_classes
from zhadv.runtime.classifiers.features import Features, SparseRows
from zhadv.runtime.classifiers.linear import LinearModel, read_linear

if TYPE_CHECKING:
    from scipy.sparse import csr_array

INVERSE_PENALTY = 10.0
# A hardened model spreads its weight over more features, so that no single one decides.
HARDENED_INVERSE_PENALTY = 5.0
# The weight and bias of each column of logits.
Fitted = tuple[np.ndarray, np.ndarray]


class LinearClassifier(LinearModel, Classifier):
    def __init__(
        self,
        settings: TrainSettings,
        labels: Sequence[str],
        multi_label: bool,
        tfidf: Features,
        weight: np.ndarray | SparseRows,
        bias: np.ndarray,
    ) -> None:
        if len(bias) != len(labels):
            raise ValueError(f"the weights are for {len(bias)} labels")
        Classifier.__init__(self, settings, labels, multi_label)
        LinearModel.__init__(self, tfidf, weight, bias)


def read(
    folder: Path, settings: TrainSettings, labels: list[str], multi_label: bool, device: str
) -> LinearClassifier:
    return LinearClassifier(settings, labels, multi_label, *read_linear(folder, settings.unit))


def fit(
    corpus: Corpus, settings: TrainSettings, traits: Traits | None, copies: int = 0
) -> LinearClassifier:
    """The last `copies` rows are disguises of the others, and do not weaken the penalty."""
    # Imported here because it imports scipy, which predicting does not need.
    from zhadv.models.classifiers.features import fit_features

    tfidf, features = fit_features(corpus, settings.unit, traits, copies)
    usual = HARDENED_INVERSE_PENALTY if traits else INVERSE_PENALTY
    inverse_penalty = usual * (1 - copies / len(corpus))
    if too_many_classes(features, len(corpus.classes)):
        matrix, bias = _fit_many_classes(features, corpus, settings, inverse_penalty)
        sparse = SparseRows(matrix.data, matrix.indices, matrix.indptr)
        return LinearClassifier(settings, corpus.classes, corpus.multi_label, tfidf, sparse, bias)
    regress = _nbsvm if settings.model == "nbsvm" else fit_logistic
    fitted = [
        regress(*problem, inverse_penalty) for problem in problems(features, corpus, settings)
    ]
    weight, bias = (np.hstack(parts) for parts in zip(*fitted, strict=True))
    if not corpus.multi_label and len(corpus.classes) == 2:
        # One logit serves two classes; the first class's is zero.
        weight, bias = np.pad(weight, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return LinearClassifier(settings, corpus.classes, corpus.multi_label, tfidf, weight, bias)


def _fit_many_classes(
    features: "csr_array", corpus: Corpus, settings: TrainSettings, inverse_penalty: float
) -> tuple["csr_array", np.ndarray]:
    count = len(corpus.classes)
    fit = partial(
        fit_each_class, inverse_penalty=inverse_penalty, naive_bayes=settings.model == "nbsvm"
    )
    if not corpus.multi_label:
        ((features, targets),) = problems(features, corpus, settings)
        return fit(features, (targets == index for index in range(count)), count)
    if settings.sampler == "smote":
        raise ZhadvError(f"SMOTE cannot grow {count} labels one by one. Choose another --sampler.")
    return fit(features, indicators(corpus.labels, corpus.classes).T, count)


def _nbsvm(features: "csr_array", targets: np.ndarray, inverse_penalty: float) -> Fitted:
    """Each class against the rest, on features scaled by their naive Bayes log-count ratio."""
    weights, biases, total = [], [], features.sum(axis=0)
    for target in range(targets.max() + 1) if targets.max() > 1 else [1]:
        inside = targets == target
        ratio = log_count_ratio(inside @ features, total, inside.sum(), len(inside))
        weight, bias = fit_logistic(features.multiply(ratio).tocsr(), inside, inverse_penalty)
        weights.append(weight * ratio[:, None])
        biases.append(bias)
    return np.hstack(weights), np.hstack(biases)
