"""Linear models of more classes than a joint fit has memory for."""

import random

import numpy as np
import pytest

import zhadv
from zhadv import TrainSettings, ZhadvError
from zhadv.core.rows import Corpus
from zhadv.models import many_classes
from zhadv.models.classifiers.training import train_classifier
from zhadv.models.folder import load_classifier
from zhadv.models.surrogates import ngrams

CLASSES = 35


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(many_classes, "MAX_JOINT_CELLS", 1000)
    monkeypatch.setattr(many_classes, "MIN_NEGATIVES", 30)


def corpus(seed, label=str):
    """Each class has its own three characters, among four that any row may have."""
    rng, numbers = random.Random(seed), [*range(CLASSES)] * 5
    texts = [chr(0x5000 + n) * 3 + "".join(rng.sample("天地玄黄宇宙洪荒", 4)) for n in numbers]
    return Corpus(texts, [label(n) for n in numbers])


@pytest.mark.parametrize("model", ["linear", "nbsvm"])
@pytest.mark.parametrize("label", [str, lambda number: (str(number),)])
def test_a_sparse_model_learns_and_reloads(model, label, tmp_path):
    trained, test = train_classifier(corpus(0, label), TrainSettings(model)), corpus(1)
    assert len(trained.weight.data) < 0.3 * len(trained.tfidf.features) * CLASSES
    scores = trained.predict(test.texts)
    assert [trained.labels[index] for index in scores.argmax(1)] == test.labels
    trained.save(tmp_path)
    assert np.array_equal(load_classifier(tmp_path).predict(test.texts), scores)


def test_a_surrogate_learns_and_sums_in_blocks(monkeypatch):
    surrogate, test = ngrams.CharacterSurrogate.fit(corpus(0)), corpus(1)
    found = [surrogate.classes[surrogate.logits(text, [])[0].argmax()] for text in test.texts]
    assert found == test.labels
    whole = surrogate.logits(test.texts[0], [(0, 1, "天")])
    monkeypatch.setattr(ngrams, "SUMS_AT_ONCE", 50)
    assert np.array_equal(surrogate.logits(test.texts[0], [(0, 1, "天")]), whole)


def test_xgboost_refuses_too_many_classes(tmp_path):
    rows = [(f"文本{number}", f"类{number % 501}") for number in range(1005)]
    with pytest.raises(ZhadvError, match="501 classes, and xgboost learns at most 500"):
        zhadv.train(rows, tmp_path, TrainSettings("xgboost"))
