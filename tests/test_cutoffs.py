"""`--fpr`, and the user's pairs in `audit` and `evaluate`."""

import json
import math
import random
from pathlib import Path

import pytest
from gate_fixtures import (
    FRAUD,
    NORMAL,
    audit_command,
    audited,
    blocker,
    brittle,
    scores,
    shifted,
    start_project,
    sturdy,
)

import zhadv
from zhadv import AuditSettings, VictimSpec, ZhadvError
from zhadv.auditing.calibrating import calibrate
from zhadv.data.output import write_records

GATE = {"only_label": ("fraud",), "fpr": 0.05, "fail_under": 0.8}
PAIRS = [
    ("请转账到安全账户", "请zhuan账到安全账户", "fraud"),
    ("马上转账", "马上转 账", "fraud"),
    ("转账给我", "转账给莪", "fraud"),
    ("今天转账", "=今天转账 ", "fraud"),
]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_project(tmp_path, monkeypatch)
    write_pairs("pairs.csv", PAIRS)


def write_pairs(path, pairs):
    write_records(path, (dict(zip(("text", "disguised", "label"), p, strict=False)) for p in pairs))


def test_victims_that_rank_alike_get_the_same_figures(run):
    flags = ["--only-label", "fraud", "--fpr", 0.05, "--victim", "py:v.py:shifted", "--workers", 2]
    first, second = audit_command(run, "sturdy", "out", *flags)["victims"]
    assert first["cutoff"]["threshold"] < 0.3 < 0.8 < second["cutoff"]["threshold"]
    assert first["classes"]["fraud"] == second["classes"]["fraud"]
    assert first["accuracy"]["clean"] == second["accuracy"]["clean"]
    assert (first["verdict"], first["passed"]) == ("measured", None)
    assert (first["cutoff"]["rows"], first["cutoff"]["flagged"]) == (60, 2)


def test_the_cut_off_keeps_its_rate_on_new_rows():
    rng = random.Random(0)
    with zhadv.open_victim(lambda texts: scores(texts, float), ["fraud", "normal"]) as victim:
        found = [
            calibrate(victim, [str(rng.random()) for _ in range(50)], ["fraud"], 0.1)["threshold"]
            for _ in range(300)
        ]
    assert 0.09 < 1 - sum(found) / len(found) <= 0.103


@pytest.mark.parametrize(
    ("victim", "gate"),
    [
        (blocker, "fpr"),
        (lambda texts: ["fraud"] * len(texts), "fpr"),
        (lambda texts: scores(texts, lambda text: 0.9), "fail_under"),
    ],
)
def test_blocking_everything_cannot_pass(victim, gate):
    result = audited(victim, "out", **GATE)
    assert result["passed"] is False and result["failed"] == [gate]


def test_a_victim_without_scores_passes_if_it_keeps_to_the_rate():
    def labels(texts):
        return [max(each, key=each.get) for each in sturdy(texts)]

    result = audited(labels, "out", **GATE)
    assert result["passed"] and result["cutoff"]["threshold"] is None


def test_the_samples_own_rows_can_refute_a_cut_off():
    calls = []

    def drifting(texts):
        calls.append(texts)
        return sturdy(texts) if len(calls) == 1 else blocker(texts)

    assert audited(drifting, "out", **GATE)["failed"] == ["fpr"]


def test_the_cut_off_is_chosen_outside_the_sample_and_is_paid_for_once():
    calls = []

    def logged(texts):
        calls.append(texts)
        return shifted(texts)

    settings = GATE | {"rows_per_class": 100}  # every row would be drawn
    assert audited(logged, "out", total_queries=200, **settings)["untested"]
    chosen_on = set(calls[0])
    result = audited(logged, "out", resume=True, **settings)
    sampled = {record["text"] for record in zhadv.RunFile("out/victim-1/aegp-0.1.jsonl").records()}
    assert len(chosen_on) == 45 and chosen_on.isdisjoint(sampled)
    assert result["passed"] and result["queries"]["spent"] == sum(map(len, calls))
    assert sum(text in chosen_on for texts in calls for text in texts) == 45
    again = audited(shifted, "again", "out", seed=5, **settings)
    assert again["passed"] and again["cutoff"] == result["cutoff"]


def test_an_fpr_that_cannot_be_set_is_refused():
    with pytest.raises(ZhadvError, match="needs --only-label"):
        AuditSettings(fpr=0.01)
    with pytest.raises(ZhadvError, match=r"needs 99 clean rows.*--fpr 0\.014 or more"):
        audited(sturdy, "out", **GATE | {"fpr": 0.01})
    assert audited(sturdy, "out", **GATE | {"fpr": 0.014})["passed"]
    with pytest.raises(ZhadvError, match="leave out --threshold"):
        audited(VictimSpec("py:v.py:sturdy", thresholds={"fraud": 0.3}), "out", **GATE)
    with pytest.raises(ZhadvError, match="failed on a clean row"):
        audited(lambda texts: scores(texts, lambda text: math.nan), "out", **GATE)


def test_an_audit_shows_the_pairs_beside_its_attacks(run):
    write_pairs("pairs.jsonl", [*PAIRS, ("转账", "zz"), ("微信", "vx")])
    summary = audit_command(run, "brittle", "out", "--pairs", "pairs.jsonl")
    pairs = summary["victims"][0]["pairs"]
    assert pairs["classes"]["fraud"]["clean"]["value"] == 1
    assert pairs["classes"]["fraud"]["attacked"]["value"] == pairs["unchanged"]["value"] == 0.5
    assert [each["disguised"] for each in pairs["missed"]] == [PAIRS[0][1], PAIRS[1][1], "zz"]
    assert zhadv.report("out", "again.html")["victims"] == summary["victims"]
    write_pairs("pairs.csv", [("转账", "zz", "frod")])
    with pytest.raises(ZhadvError, match=r"--pairs: .*frod"):
        audited(brittle, "out", pairs="pairs.csv")


def test_a_drop_on_the_pairs_fails_the_baseline_and_an_error_fails_any_gate():
    write_pairs("pairs.csv", [(text, f"{text}❤", label) for text, label in FRAUD])
    settings = {"pairs": "pairs.csv", "rows": [(f"再{t}", c) for t, c in FRAUD] + NORMAL}

    def on_pairs(answer):
        return lambda texts: [answer if t[0] + t[-1] == "请❤" else sturdy([t])[0] for t in texts]

    audited(sturdy, "old", **settings)
    result = audited(on_pairs({"fraud": 0, "normal": 1}), "new", "old", **settings)
    assert result["baseline"]["changes"][0]["measure"] == "pairs" and not result["passed"]
    result = audited(on_pairs({"fraud": math.nan}), "new", fail_under=0.1, **settings)
    assert result["incomplete"] == ["errors"] and not result["passed"]


def test_evaluate_gates_on_pairs(run):
    command = ["evaluate", "--pairs", "pairs.csv", "--victim", "py:v.py:brittle", "--fail-under"]
    assert "Passed" in run(*command, 0.5).output
    assert "zhuan" in run(*command, 0.51, code=1).output
    printed = run(*command, 0.7, "--victim", "py:v.py:sturdy", "--json", code=1).stdout
    assert [each["passed"] for each in json.loads(printed)["victims"]] == [False, True]


def test_evaluate_shows_a_run_and_pairs_and_gates_on_both(run):
    audited(brittle, "out")
    blind = "out/victim-1/aegp-0.1.jsonl"
    (summary,) = zhadv.evaluate(blind, [sturdy], pairs="pairs.csv", fail_under=0.9)
    assert summary["classes"]["fraud"]["recall_after"] == 1 and summary["passed"] is False
    assert summary["weakest"] == {"label": "fraud", "value": 0.75, "source": "pairs"}
    assert zhadv.evaluate(blind, [blocker], fail_under=1, only_label="fraud")[0]["passed"]
    run("evaluate", blind, "--victim", "py:v.py:blocker", "--fail-under", 0.1, code=1)


def test_a_broken_evaluation_cannot_pass():
    def faulty(texts):
        return scores(texts, lambda text: math.nan if "莪" in text else 0.9)

    (summary,) = zhadv.evaluate(None, [faulty], pairs=PAIRS, fail_under=0.1)
    assert (summary["passed"], summary["incomplete"]) == (False, ["errors"])
    assert zhadv.evaluate(None, [sturdy], pairs=[], fail_under=0)[0]["passed"] is False
    audited(sturdy, "out", protect=(".+",))
    (summary,) = zhadv.evaluate("out/victim-1/aegp-0.1.jsonl", [sturdy], fail_under=0.1)
    assert (summary["passed"], summary["incomplete"]) == (False, ["nothing_attacked"])


def test_pairs_with_no_label_cannot_pass_a_victim_that_never_changes_its_answer():
    bare = [pair[:2] for pair in PAIRS]

    def lazy(texts):
        return ["normal"] * len(texts)

    assert zhadv.evaluate(None, [lazy], pairs=bare)[0]["pairs"]["unchanged"]["value"] == 1
    with pytest.raises(ZhadvError, match="needs each pair's label"):
        zhadv.evaluate(None, [lazy], pairs=bare, fail_under=0.5)
    (summary,) = zhadv.evaluate(None, [lazy], pairs=bare, fail_under=0.5, only_label="fraud")
    assert summary["passed"] is False


def test_a_pairs_label_is_read_as_the_datas_are():
    # pandas writes 1.0 in a column that has an empty cell.
    Path("some.csv").write_text("text,disguised,label\n转账,转帐,1.0\n散步,散布,\n", "utf-8")
    victim = lambda texts: [[0.1, 0.9]] * len(texts)  # noqa: E731
    (summary,) = zhadv.evaluate(None, [victim], pairs="some.csv")
    assert summary["pairs"]["classes"]["1"]["attacked"]["value"] == 1


def test_pairs_are_scored_exactly_as_written():
    asked = []
    zhadv.evaluate(None, [lambda texts: asked.extend(texts) or sturdy(texts)], pairs="pairs.csv")
    assert "=今天转账 " in asked and "'=今天" in Path("pairs.csv").read_text("utf-8")
