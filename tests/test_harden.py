import json

import pytest

import zhadv
from zhadv import HardenSettings, TrainSettings, ZhadvError


@pytest.fixture(scope="module")
def hardened(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("harden")
    train, test = zhadv.write_example(folder)
    options = ["--model", "linear", "--dev", test, "--check-rows", 60, "--query-budget", 30]
    result = run("harden", train, *options, "--out", folder / "model", "--json")
    return folder / "model", json.loads(result.stdout)


def test_the_attack_succeeds_less_often_afterwards(hardened):
    before, after = hardened[1]["before"], hardened[1]["after"]
    assert after["success_rate"] < 0.75 * before["success_rate"]
    assert after["accuracy"] > before["accuracy"] - 0.05
    assert set(after["classes"]["诈骗"]) == {"recall", "recall_attacked", "false_positive_rate"}


def test_the_folder_is_the_model_that_was_measured(hardened):
    folder, figures = hardened
    rows = zhadv.predict(folder.with_name("test.csv"), folder)
    right = sum(row["prediction"] == row["label"] for row in rows)
    assert right / len(rows) == pytest.approx(figures["after"]["accuracy"])
    with zhadv.open_victim(folder) as model:
        clean, disguised = model.ask(["请立即转账", "請立即zhuan账"])
    assert clean == disguised


def test_a_folder_that_lost_its_restorer_is_refused(hardened, tmp_path):
    import shutil

    shutil.copytree(hardened[0], tmp_path / "copy", ignore=shutil.ignore_patterns("restore"))
    with pytest.raises(ZhadvError, match="restore is missing"):
        zhadv.open_victim(tmp_path / "copy")


@pytest.mark.parametrize("model", ["textcnn", "ssu-bg", "xgboost", "bert"])
def test_every_kind_of_model_hardens_on_several_labels(model, example, tmp_path):
    from tiny_bert import tiny_bert

    rows = [(text, (label,) if label != "好评" else ()) for text, label in example[:60]]
    encoder = {"pretrained": str(tiny_bert(tmp_path / "bert"))} if model == "bert" else {}
    settings = TrainSettings(model, epochs=2, **encoder)
    hardening = HardenSettings(restore=False, check_rows=3, query_budget=5)
    done = zhadv.harden(rows, tmp_path / "model", settings, hardening)
    assert list(done.after["classes"]) == ["差评", "广告", "诈骗"]
    assert len(zhadv.predict(rows, tmp_path / "model")) == 60
