"""Each kind of model, exported and then compared with its original on texts of its own."""

import importlib
import itertools
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from tiny_bert import tiny_bert

import zhadv
from zhadv import HardenSettings, TrainSettings
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import NETWORKS
from zhadv.models import many_classes
from zhadv.models.classifiers.paired import PairedClassifier
from zhadv.models.classifiers.training import train_classifier
from zhadv.plugins.victims.folder import open_folder

STORED = Path(__file__).with_name("stored")
SMALL = {"epochs": 1, "dimensions": 9, "hidden": 5, "learning_rate": 0.03}
DISGUISED = ["请立即转zhang到安全帐户", "伱的快递丢了，加薇信理赔", "太难*吃了", "", "a"]
_numbers = itertools.count()


@pytest.fixture(scope="module")
def texts(example):
    return [*(text for text, _ in example[1:120:7]), *DISGUISED, "好吃。" * 150 + "请转账"]


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """Export and import. The earlier packages of a test stay imported beside the new one."""
    names = []

    def export(model):
        names.append(name := f"package_{next(_numbers)}")
        zhadv.export(model, name, tmp_path / name)
        monkeypatch.syspath_prepend(tmp_path / name)
        return importlib.import_module(name)

    yield export
    for module in [module for module in sys.modules if module.partition(".")[0] in names]:
        del sys.modules[module]


def corpus(example, multi_label=False):
    rows = example[120:280]
    labels = [
        (label, "长")[: 1 + (len(text) > 25)] if multi_label else label for text, label in rows
    ]
    return Corpus([text for text, _ in rows], labels)


def assert_agrees(package, folder, texts):
    """In a batch, and one text at a time in threads that start before it has loaded."""
    original = open_folder(str(folder), zhadv.VictimSpec(folder))
    wanted = original.predict(texts)
    assert np.ptp(wanted, axis=0).max() > 0.01  # or any constant would do
    with ThreadPoolExecutor(4) as pool:
        alone = [answer for (answer,) in pool.map(package.predict, ([text] for text in texts))]
    for answers in (alone, package.predict(texts)):
        assert {tuple(answer) for answer in answers} == {package.labels} == {(*original.labels,)}
        np.testing.assert_allclose([[*answer.values()] for answer in answers], wanted, atol=2e-5)


@pytest.mark.parametrize(
    ("settings", "multi_label"),
    [
        *((TrainSettings(name, **SMALL), False) for name in NETWORKS),
        (TrainSettings("peagcnn", "word", spelled=True, position=False, **SMALL), True),
        (TrainSettings("nbsvm", "word"), True),
        (TrainSettings("xgboost", epochs=4), False),
        (TrainSettings("xgboost", epochs=4), True),
    ],
    ids=lambda value: getattr(value, "model", value),
)
def test_a_trained_model(settings, multi_label, example, texts, exported, tmp_path):
    train_classifier(corpus(example, multi_label), settings).save(tmp_path / "model")
    package = exported(tmp_path / "model")
    assert package.multi_label == multi_label
    assert_agrees(package, tmp_path / "model", texts)


def test_a_model_with_sparse_weights(example, texts, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(many_classes, "MAX_JOINT_CELLS", 1000)
    rows = corpus(example)
    model = train_classifier(
        Corpus(rows.texts, [*map(str, range(80))] * 2), TrainSettings("linear")
    )
    assert not isinstance(model.weight, np.ndarray)
    model.save(tmp_path / "model")
    assert_agrees(exported(tmp_path / "model"), tmp_path / "model", [*texts, *rows.texts[:5]])


def test_a_paired_bert_cuts_texts_and_names_no_folder(example, texts, exported, tmp_path):
    rows, encoder = corpus(example), tiny_bert(tmp_path / "my-encoder", texts=texts)
    settings = TrainSettings("bert", pretrained=str(encoder), epochs=1, max_length=24)
    models = (train_classifier(rows, each) for each in (settings, TrainSettings("linear")))
    PairedClassifier(*models, 0.25).save(tmp_path / "model", lambda folder: None)
    package = exported(tmp_path / "model")
    assert_agrees(package, tmp_path / "model", texts)
    assert package.predict(["好\ud83d"]) == package.predict(["好\ufffd"])
    folder = Path(package.__file__).parents[1]
    assert "`my-encoder`" in (folder / "NOTICE.md").read_text("utf-8")
    for path in (p for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"):
        for private in (tmp_path, sys.prefix, Path(zhadv.__file__).parent):
            assert str(private).encode() not in path.read_bytes(), path


@pytest.mark.parametrize(
    ("settings", "hardening", "multi_label"),
    [
        (TrainSettings("textcnn", **SMALL), {"only_label": "诈骗"}, False),
        (
            TrainSettings("linear"),
            {"only_label": "诈骗", "restore": False, "defence": "restore"},
            True,
        ),
    ],
    ids=["textcnn", "linear"],
)
def test_a_hardened_model(settings, hardening, multi_label, example, texts, exported, tmp_path):
    rows, folder = corpus(example, multi_label), tmp_path / "model"
    quick = HardenSettings(adversarial=False, check_rows=0, **hardening)
    zhadv.harden(list(zip(rows.texts, rows.labels, strict=True)), folder, settings, quick)
    package = exported(folder)
    assert_agrees(package, folder, texts)
    data = Path(package.__file__).with_name("data")
    assert (data / "windows.json").exists()
    assert "CC BY-SA 4.0" in (data.parents[1] / "NOTICE.md").read_text("utf-8")


def test_the_folders_of_the_first_release_side_by_side(texts, exported, tmp_path):
    shutil.unpack_archive(STORED / "folders-1.zip", tmp_path)
    folders = [STORED / "linear-1", STORED / "textcnn-1", tmp_path / "hardened-1"]
    for package, folder in zip([*map(exported, folders)], folders, strict=True):
        assert_agrees(package, folder, texts)
    restorer = tmp_path / "hardened-1/restore"
    assert exported(restorer).restore(texts) == zhadv.Restorer.load(restorer).transform(texts)


def test_a_restorer_keeps_its_words_pairs_and_patterns(texts, exported):
    restorer = zhadv.open_restorer(words=["贷款"], pairs=[("微信", "vx")], protect=["伱好"])
    package = exported(restorer)
    assert package.restore(["加我vx办袋款", "伱好", "\ud83d"]) == [
        "加我微信办贷款",
        "伱好",
        "\ud83d",
    ]
    assert package.edits(texts) == restorer.restore(texts)
    assert not hasattr(package, "predict")


def test_a_matcher_keeps_its_list_and_settings(texts, exported, tmp_path):
    matcher = zhadv.open_matcher(["贷款", "转账", "微信"], allow=["贷款利率"], threshold=0.4)
    matcher.save(tmp_path / "matcher")
    package = exported(tmp_path / "matcher")
    (match,), allowed = package.find(["办理袋*款", "贷款利率"])
    assert (match.word, match.written, allowed) == ("贷款", "袋*款", [])
    assert package.find(texts) == matcher.find(texts)
    assert package.predict(texts) == matcher.predict(texts)
