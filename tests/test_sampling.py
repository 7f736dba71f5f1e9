"""Held-out rows, and the samplers."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse import csr_array

from zhadv.api.training import train
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.problems import smote
from zhadv.models.classifiers.sampling import hold_out, undersample
from zhadv.models.classifiers.ssu import layers

single_labels = st.lists(st.sampled_from("aaaabbc"), min_size=2, max_size=150)
label_sets = st.lists(st.sampled_from([(), (), (), ("a",), ("a", "b")]), min_size=2, max_size=150)


def numbered(labels):
    return Corpus([f"第{row}条" for row in range(len(labels))], labels)


@given(single_labels | label_sets)
def test_holding_out_splits_the_rows_and_keeps_every_class(labels):
    corpus = numbered(labels)
    rest, dev = hold_out(corpus, TrainSettings(holdout=0.5))
    assert sorted([*rest.texts, *(dev.texts if dev else [])]) == sorted(corpus.texts)
    assert set(rest.labels) == set(labels)


def test_held_out_rows_are_stratified():
    _, dev = hold_out(numbered(["a"] * 301 + ["b"] * 101 + ["c"]), TrainSettings())
    assert Counter(dev.labels) == {"a": 30, "b": 10}


@pytest.mark.parametrize("sampler", ["ssu", "random"])
@given(labels=(single_labels | label_sets).filter(lambda labels: len(set(labels)) > 1))
def test_undersampling_thins_only_the_largest_class(sampler, labels):
    corpus, settings = numbered(labels), TrainSettings(sampler=sampler)
    kept = undersample(corpus, settings)
    lost = Counter(labels) - Counter(kept.labels)
    assert set(kept.labels) == set(labels)
    assert set(lost) <= {Counter(labels).most_common(1)[0][0]}
    assert len(set(kept.texts)) == len(kept)
    assert kept == undersample(corpus, settings)


@pytest.mark.parametrize(
    ("labels", "keep", "expected"),
    [
        (["a"] * 200 + ["b"] * 30 + ["c"] * 10, None, 20),
        (["a"] * 200 + ["b"] * 30, 0.5, 100),
        ([()] * 200 + [("b",)] * 30 + [("b", "c")] * 10, None, 40),
    ],
)
def test_the_ratio(labels, keep, expected):
    kept = undersample(numbered(labels), TrainSettings(sampler="random", keep=keep))
    assert kept.labels.count(labels[0]) == expected


def test_ssu_rings_are_equally_wide_around_the_densest_point_and_leave_out_the_far():
    rng = np.random.default_rng(0)
    points = np.concatenate(
        [rng.normal(5, 0.001, (100, 2)), rng.normal(5, 1, (400, 2)), [[40, 40]]]
    )
    radius = np.linalg.norm(points[:, None] - points, axis=2).sum() / (501 * 500)
    found = layers(points, 3, rng)
    assert len(found) == 4
    for number, rows in enumerate(found):
        widths = np.linalg.norm(points[rows] - 5, axis=1) / (radius / 3)
        assert number - 0.02 < widths.min() < widths.max() < number + 1.02
    assert 500 not in np.concatenate(found)


def test_ssu_never_draws_an_outlier():
    texts = [f"今天的米饭很好吃，我们下次还要来这家店{n % 3}" for n in range(100)] + [
        "zzzz qqqq",
        "讨厌",
    ]
    corpus = Corpus(texts, ["a"] * 101 + ["b"])
    assert "zzzz qqqq" in undersample(corpus, TrainSettings(sampler="random", keep=1)).texts
    assert "zzzz qqqq" not in undersample(corpus, TrainSettings(sampler="ssu", keep=1)).texts


@pytest.mark.parametrize("text", ["", "一样"])
def test_ssu_on_texts_that_are_all_alike(text):
    corpus = Corpus([text] * 50 + ["讨厌"] * 5, ["a"] * 50 + ["b"] * 5)
    assert Counter(undersample(corpus, TrainSettings(sampler="ssu")).labels) == {"a": 5, "b": 5}


def test_smote_grows_the_small_classes_that_it_can():
    features = csr_array(np.random.default_rng(0).random((23, 4)))
    grown, targets = smote(features, np.array([0] * 20 + [1, 1, 2]), seed=0)
    assert np.bincount(targets).tolist() == [20, 20, 1]
    assert grown.shape == (41, 4)


@pytest.mark.parametrize("sampler", ["ssu", "random", "smote"])
@pytest.mark.parametrize(("common", "rare"), [("a", "b"), ((), ("b",))])
def test_a_sampler_lifts_the_rare_class_and_leaves_dev_rows_alone(tmp_path, sampler, common, rare):
    pairs = [(f"今天吃了{n}碗", common) for n in range(191)] + [
        (f"今天骗{n}", rare) for n in range(11)
    ]
    plain, sampled = (
        train(pairs, tmp_path, TrainSettings("linear", sampler=name)) for name in ("none", sampler)
    )
    assert sampled.quality.rows == plain.quality.rows == 20
    assert sampled.classifier.predict(["今天骗"])[0, -1] > 0.5
    assert sampled.classifier.predict([""])[0, -1] > plain.classifier.predict([""])[0, -1]
