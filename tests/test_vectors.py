"""Word2Vec vectors."""

import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.training import train_classifier
from zhadv.models.folder import load_classifier
from zhadv.models.vectors import load_vectors, train_vectors

LINES = "喜欢 1 0 0.5\n讨厌 -1 2e0 0\n优惠 0 0 1\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("header.txt", f"3 3\n{LINES}".encode()),
        ("glove.txt", LINES.encode()),
        ("windows.vec", f"3 3\n{LINES}\n".replace("\n", " \r\n").encode("utf-8-sig")),
        ("tabs.txt", LINES.replace(" ", "\t").encode()),
        ("packed.txt.gz", gzip.compress(LINES.encode(), mtime=0)),
    ],
)
def test_text_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = load_vectors(tmp_path / name, ["喜欢", "讨厌", "缺席", "3", ""])
    assert {k: v.tolist() for k, v in vectors.items()} == {"喜欢": [1, 0, 0.5], "讨厌": [-1, 2, 0]}


def test_binary_files(tmp_path):
    keyed = KeyedVectors(2)
    keyed.add_vectors(["喜欢", "讨厌"], np.eye(2))
    keyed.save_word2vec_format(str(tmp_path / "vectors.bin"), binary=True)
    assert load_vectors(tmp_path / "vectors.bin", {"讨厌"})["讨厌"].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 3\n喜欢 1 2 3\n讨厌 1 2".encode(), "line 3 should hold a token and 3 numbers"),
        ("喜欢 1 x".encode(), "line 1"),
        ("喜欢 1 nan".encode(), "not finite"),
        (LINES.encode("gb18030"), "no vector for any token"),
        (b"", "no vector for any token"),
    ],
)
def test_bad_files_get_a_message(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(ZhadvError, match=message):
        load_vectors(tmp_path / "vectors.txt", ["喜欢", "讨厌"])


def test_trained_vectors_reproduce():
    texts = [["我", "喜欢"], ["我", "讨厌"], []]
    first, again, other = (train_vectors(texts, 4, seed) for seed in (0, 0, 1))
    assert set(first) == {"我", "喜欢", "讨厌"}
    assert first["我"].tolist() == again["我"].tolist() != other["我"].tolist()


def test_a_network_starts_from_a_file_and_no_longer_needs_it(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("喜欢 1 0\n喜爱 1 0\n讨厌 -1 0\n", encoding="utf-8")
    settings = TrainSettings(unit="word", vectors=path, epochs=1, learning_rate=1e-9)
    corpus = Corpus(["喜欢", "喜爱", "讨厌"], ["a", "a", "b"])
    train_classifier(corpus, settings).save(tmp_path / "model")
    path.unlink()
    model = load_classifier(tmp_path / "model")
    like, love, hate = model.predict(corpus.texts)
    assert model.settings.dimensions == 2
    assert abs(like - love).max() < 1e-6 < abs(like - hate).max()


def test_a_network_starts_from_trained_vectors():
    corpus = Corpus(["喜欢喜欢", "讨厌讨厌"], ["a", "b"])
    plain, started = (
        train_classifier(corpus, TrainSettings(vectors=vectors, epochs=1)).predict(["喜欢"])
        for vectors in (None, "train")
    )
    assert np.isfinite(started).all()
    assert plain.tolist() != started.tolist()
