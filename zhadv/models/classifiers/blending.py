"""Adds a share of naive Bayes to a linear model's weights, where the dev rows show that it helps.

It spreads the weight over all the features that agree. With short texts of many classes, that wins
back the accuracy that is lost with the punctuation.
"""

import numpy as np
from scipy.special import log_softmax

from zhadv.core.rows import Corpus
from zhadv.models.classifiers.indicators import indicators
from zhadv.models.classifiers.linear import LinearClassifier
from zhadv.models.classifiers.tfidf import as_matrix

SHARES = (0.0, 0.1, 0.2, 0.4)
# Added to each feature's sum in a class. The features are scaled, so a row adds about 0.1.
SMOOTHING = 0.01
# Each share is judged at its best scale, since larger weights alone also change the loss.
SCALES = np.geomspace(0.25, 2, 13)


def blend_naive_bayes(model: LinearClassifier, rows: Corpus, dev: Corpus) -> None:
    """`model` has learnt from `rows`. It is left alone if it is multi-label, or sparse."""
    if model.multi_label or not isinstance(model.weight, np.ndarray):
        return
    learnt, held = (as_matrix(model.tfidf.transform(c.texts), model.tfidf) for c in (rows, dev))
    sums = learnt.T @ indicators(rows.labels, model.labels).astype(float)
    sums *= (sums.sum() / len(model.labels)) / sums.sum(0).clip(SMOOTHING)  # as if of equal size
    ratios = np.log(sums + SMOOTHING)
    ratios -= ratios.mean(1, keepdims=True)
    own, added = model.logits(dev.texts), held @ ratios
    truth = indicators(dev.labels, model.labels)

    def loss(share: float) -> float:
        return min(-log_softmax(scale * (own + share * added), 1)[truth].sum() for scale in SCALES)

    model.weight = model.weight + min(SHARES, key=loss) * ratios
