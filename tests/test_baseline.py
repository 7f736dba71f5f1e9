"""`--baseline`: the paired test, the replay, and what may serve as a baseline."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from gate_fixtures import (
    FRAUD,
    NORMAL,
    ROWS,
    audit_command,
    audited,
    blocker,
    brittle,
    chance,
    scores,
    start_project,
    sturdy,
)

import zhadv
from zhadv import ZhadvError
from zhadv.auditing import paired_test
from zhadv.auditing.paired_test import SIGNIFICANCE, adjusted_p_values


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_project(tmp_path, monkeypatch)


def drops(result):
    return {(c["label"], c["measure"]) for c in result["baseline"]["changes"] if c["worse"]}


def texts(run, field="text"):
    return [record[field] for record in zhadv.RunFile(run).records()]


@pytest.mark.parametrize(("lost", "gained"), [(5, 0), (9, 2), (4, 4), (0, 6)])
def test_one_figure_gets_mcnemars_exact_p_value(lost, gained):
    exact = sum(math.comb(lost + gained, k) for k in range(gained + 1)) / 2 ** (lost + gained)
    (found,) = adjusted_p_values([dict(enumerate([1.0] * lost + [-1.0] * gained + [0.0] * 9))])
    assert found == pytest.approx(exact, abs=0.01)


def test_many_classes_raise_no_more_false_alarms_than_one(monkeypatch):
    monkeypatch.setattr(paired_test, "PERMUTATIONS", 400)
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        noise = rng.choice([-1.0, 0.0, 1.0], (10, 30))
        figures = [dict(enumerate(each, 30 * at)) for at, each in enumerate(noise)]
        alarms += min(adjusted_p_values(figures)) <= SIGNIFICANCE
    assert alarms <= 2 * SIGNIFICANCE * 200


def test_the_command_passes_an_unchanged_model_and_fails_a_worse_one(run):
    audit_command(run, "sturdy", "old")
    assert audit_command(run, "sturdy", "same", "--baseline", "old", "--seed", 7)["passed"]
    assert set(texts("same/victim-1/aegp-0.1.jsonl")) == set(texts("old/victim-1/aegp-0.1.jsonl"))
    summary = audit_command(run, "brittle", "worse", "--baseline", "old", code=1)
    (result,) = summary["victims"]
    assert (result["verdict"], result["failed"]) == ("fail", ["baseline"])
    assert ("fraud", "attacked") in drops(result)
    shutil.rmtree("old")  # the new folder stands alone
    assert zhadv.report("worse", "again.html")["victims"] == summary["victims"]


def test_luck_in_the_baseline_is_not_held_against_an_unchanged_model():
    def patchy(texts):  # which disguises get through is a matter of chance
        return scores(texts, lambda t: 0.9 * ("请" in t or "账" in t) * (chance(t) > 0.15))

    blind = {"recipes": ("aegp",), "only_label": ("fraud",)}
    before = audited(patchy, "old", **blind)["weakest"]["value"]
    results = [audited(patchy, "new", "old", seed=seed, **blind) for seed in range(1, 6)]
    assert all(result["passed"] for result in results)
    # The replayed texts do count in the figures.
    assert max(result["weakest"]["value"] for result in results) <= before < 0.9


def test_a_fault_that_comes_back_fails_even_if_the_attacks_miss_it():
    audited(brittle, "first")
    found = {t for run in Path("first").glob("*/*.jsonl") for t in texts(run, "adversarial")}
    broke = {text for text in found if "请" in text and "转账" not in text}
    mended = audited(sturdy, "second", "first")
    assert mended["passed"] and mended["baseline"]["replay"]["breaking"] == 0
    assert mended["baseline"]["replay"]["texts"] >= len(FRAUD)

    def relapsed(texts):
        return [{"fraud": 0, "normal": 1} if t in broke else sturdy([t])[0] for t in texts]

    result = audited(relapsed, "third", "second", seed=3)
    assert ("fraud", "replayed") in drops(result)
    assert result["baseline"]["replay"]["returned"] >= len(FRAUD)


def test_clean_recall_is_compared_on_more_rows_than_are_attacked():
    rows = [(f"{text}{number}", label) for text, label in ROWS[25:35] for number in range(40)]

    def missing(share, salt):
        """Two such models miss other rows, as two trainings do."""

        def predict(texts):
            caught = ("转账" in text and chance((text + salt)[::-1]) > share for text in texts)
            return ["fraud" if each else "normal" for each in caught]

        return predict

    few = {"rows": rows, "rows_per_class": 20, "only_label": "fraud", "recipes": ("aegp",)}
    audited(missing(0.2, "a"), "old", **few)
    result = audited(missing(0.5, "bb"), "new", "old", seed=1, **few)
    drop = next(c for c in result["baseline"]["changes"] if c["worse"])
    assert (drop["label"], drop["measure"]) == ("fraud", "clean") and drop["rows"] >= 100
    assert result["rows"] == 40 and not result["baseline"]["missing"]
    # A small total is kept for the attacks.
    audited(missing(0.2, "a"), "old", total_queries=500, **few)
    assert not Path("old/victim-1/clean.jsonl").exists()


def test_blocking_everything_is_worse_than_the_baseline():
    audited(brittle, "old", only_label=("fraud",))
    assert drops(audited(blocker, "new", "old", only_label=("fraud",))) == {("normal", "clean")}


def test_giving_every_label_is_worse_than_the_baseline():
    rows = [(text, (label,)) for text, label in ROWS]
    audited(sturdy, "old", rows=rows)
    result = audited(lambda texts: [["fraud", "normal"]] * len(texts), "new", "old", rows)
    assert drops(result) == {(None, "specific")}


def test_a_real_drop_within_the_tolerance_passes():
    audited(sturdy, "old")
    assert audited(brittle, "new", "old", tolerance=1.0)["passed"]


def test_rows_are_found_again_in_data_that_has_grown_and_moved():
    audited(sturdy, "old")
    more = [(f"再{text}", label) for text, label in ROWS]
    result = audited(sturdy, "new", "old", more + ROWS[:0:-1], rows_per_class=None)
    assert result["passed"] and result["rows"] == 60
    assert (result["baseline"]["rows"], result["baseline"]["missing"]) == (59, 1)
    with pytest.raises(ZhadvError, match="only 5 of its 30 rows of fraud"):
        audited(sturdy, "new", "old", FRAUD[:5] + NORMAL)
    assert not Path("new/summary.json").exists()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rates": (0.05,)}, "--rate was 0.1, and is now 0.05"),
        ({"strategies": ("pinyin",)}, "--strategies was pinyin,homophone"),
        ({"protect": ("转账",)}, "--protect was not given"),
        ({"query_budget": 2}, "--query-budget was 30"),
        ({"only_label": ("normal",)}, "--only-label"),
        ({"recipes": ("aegp",)}, "only it has the run query-0.1"),
    ],
)
def test_an_easier_audit_is_refused(settings, cause):
    audited(sturdy, "old")
    with pytest.raises(ZhadvError, match=f"old cannot be the baseline: .*{cause}"):
        audited(brittle, "new", "old", **settings)


def test_the_stronger_searches_keep_the_baselines_budget():
    strong = {"recipes": ("aegp", "thorough"), "rows_per_class": 4}
    audited(sturdy, "old", survivor_budget=40, **strong)
    same = audited(sturdy, "new", "old", **strong)
    assert same["passed"] and same["runs"][-1]["query_budget"] == 40
    with pytest.raises(ZhadvError, match="--survivor-budget was 40"):
        audited(sturdy, "new", "old", survivor_budget=0, **strong)
    starved = audited(sturdy, "new", "old", total_queries=60, **strong)
    assert (starved["passed"], starved["incomplete"]) == (False, ["weaker_than_baseline"])


def test_a_broken_audit_neither_passes_nor_serves():
    def faulty(texts):
        return [{"fraud": math.nan} if "老板今天" in t else sturdy([t])[0] for t in texts]

    audited(sturdy, "old")
    assert audited(faulty, "faulty", "old")["passed"] is False
    assert audited(sturdy, "short", "old", total_queries=200)["passed"] is False
    assert audited(sturdy, "empty", "old", total_queries=1)["passed"] is False
    for folder, cause in (
        ("faulty", "errors"),
        ("short", "untested"),
        ("empty", "tested no row"),
        ("nowhere", "not a folder"),
        (".", "not an audit's"),
    ):
        with pytest.raises(ZhadvError, match=cause):
            audited(sturdy, "new", folder)
    with pytest.raises(ZhadvError, match="--out must differ"):
        audited(brittle, "old", "./old")
    assert Path("old/summary.json").exists()


def test_a_resume_pays_for_the_replay_once_and_keeps_its_baseline():
    audited(brittle, "old")
    whole = audited(sturdy, "whole", "old")
    assert audited(sturdy, "new", "old", total_queries=300)["untested"]
    resumed = audited(sturdy, "new", "old", resume=True)
    assert resumed["baseline"] == whole["baseline"] and resumed["passed"]
    assert resumed["queries"]["spent"] <= whole["queries"]["spent"] + 40  # the check of the victim
    with pytest.raises(ZhadvError, match="baseline"):
        audited(sturdy, "new", resume=True)


def test_of_several_victims_the_one_of_the_same_name_is_the_bar(run):
    audit_command(run, "brittle", "old", "--victim", "py:v.py:sturdy")
    for victim, bar in (("brittle", "brittle"), ("shifted", "sturdy")):
        summary = audit_command(run, victim, "new", "--baseline", "old", code=victim != bar)
        assert summary["victims"][0]["baseline"]["victim"] == f"py:v.py:{bar}"


def test_an_audit_of_version_1_is_refused_with_the_cause_and_can_be_reviewed(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored") / "folders-1.zip", tmp_path)
    with pytest.raises(ZhadvError, match=r"--rate was 0\.3.*audit the earlier model again"):
        audited(sturdy, "new", "audit-1")
    assert zhadv.write_review("audit-1", "review.csv")
    assert zhadv.read_review("audit-1", "review.csv")["victims"][0]["review"]["rejected"] == 0
