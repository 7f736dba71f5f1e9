import json
from pathlib import Path

import pytest

from zhadv.data.example import EXAMPLE
from zhadv.engine.metrics import wilson_interval
from zhadv.engine.wmd import UNKNOWN_WORD_COST, word_movers_distance


@pytest.fixture
def finished(run, linear_folder, tmp_path):
    out = tmp_path / "run.jsonl"
    result = run(
        "attack", EXAMPLE, "--limit", 40, "--victim", linear_folder, "--out", out, "--json"
    )
    return out, json.loads(result.stdout)


def test_the_bundled_example_runs_and_says_so(run):
    result = run("attack", "--scorer", "proto", "--strategies", "pinyin,split")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(records) == 600
    assert {e["strategy"] for r in records for e in r["edits"]} == {"pinyin", "split"}
    assert "bundled" in result.stderr
    assert "held-out accuracy" in result.stderr


def test_the_summary_matches_the_records(finished):
    out, summary = finished
    records = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    statuses = [record["status"] for record in records]
    assert summary["success_rate"] == statuses.count("success") / (40 - statuses.count("skipped"))
    assert summary["accuracy_after"] == sum(r["after"]["label"] == r["label"] for r in records) / 40
    changes = [abs(r["after"]["score"] / r["before"]["score"] - 1) for r in records]
    assert summary["cr"] == pytest.approx(sum(changes) / 40)
    meta = json.loads(out.with_name("run.meta.json").read_bytes())
    assert (meta["summary"], meta["overlap"], meta["format_version"]) == (summary, 40, 1)
    assert sorted(p.name for p in out.parent.iterdir()) == ["run.jsonl", "run.meta.json"]


@pytest.mark.parametrize("recipe", ["aegp", "query"])
def test_evaluate_agrees_with_attack(recipe, run, linear_folder, tmp_path):
    options = ["--victim", linear_folder, "--json"]
    out = tmp_path / "run.jsonl"
    first = run("attack", EXAMPLE, "--limit", 30, "--recipe", recipe, "--out", out, *options)
    (again,) = json.loads(run("evaluate", out, *options).stdout)["victims"]
    expected = {"victim": str(linear_folder), **json.loads(first.stdout)}
    assert {key: again[key] for key in expected} == expected
    assert again["passed"] is None  # no gate was asked for


def test_evaluate_refuses_a_cut_or_altered_run(run, finished, linear_folder):
    out, _ = finished
    lines = out.read_text("utf-8").splitlines(keepends=True)
    out.write_text("".join(lines[:10]), "utf-8")
    assert "10 records" in run("evaluate", out, "--victim", linear_folder, code=2).stderr
    out.write_text(lines[0] + lines[1][:30], "utf-8")
    assert "line 2" in run("evaluate", out, "--victim", linear_folder, code=2).stderr


def test_errored_rows_exit_with_1_and_stay_errors(run, linear_folder, tmp_path):
    (tmp_path / "v.py").write_text("def predict(texts):\n    raise ValueError('down')\n")
    out, victim = tmp_path / "run.jsonl", f"py:{tmp_path / 'v.py'}:predict"
    options = ["--limit", 3, "--recipe", "query", "--victim", victim, "--out", out]
    assert "down" in run("attack", EXAMPLE, *options, code=1).stdout
    run("evaluate", out, "--victim", linear_folder, code=1)


def test_wmd_charges_for_unknown_words(run, finished):
    vectors = {"喜欢": [1.0, 0.0], "喜爱": [0.8, 0.6], "我": [0.0, 1.0]}
    assert word_movers_distance("我喜欢", "我喜欢", vectors) == 0
    assert word_movers_distance("我喜欢", "我喜爱", vectors) == pytest.approx(0.4**0.5 / 2)
    assert word_movers_distance("我喜欢", "我xihuan", vectors) == pytest.approx(
        UNKNOWN_WORD_COST / 2
    )
    measured = json.loads(run("evaluate", finished[0], "--wmd", "--json").stdout)["wmd"]
    assert 0 < measured["mean"] < UNKNOWN_WORD_COST


def test_the_wilson_interval_matches_scipy():
    from scipy.stats import binomtest

    for hits in (0, 7, 20):
        expected = binomtest(hits, 20).proportion_ci(method="wilson")
        assert wilson_interval(hits, 20) == pytest.approx(list(expected), abs=1e-6)


@pytest.mark.parametrize("scorer", ["proto", "margin", "tfidf", "lexicon", "random", "deletion"])
def test_rank_lists_every_unit_in_order(scorer, run, linear_folder):
    text = "我的快递真是太慢了"
    result = run("rank", text, "--scorer", scorer, "--victim", linear_folder, "--json")
    units = json.loads(result.stdout)[0]["units"]
    assert "".join(u["unit"] for u in sorted(units, key=lambda u: u["start"])) == text
    assert [u["score"] for u in units] == sorted((u["score"] for u in units), reverse=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scorer", "nope"], "tfidf"),
        (["--strategies", "pinyin,nope"], "homophone"),
        (["--rate", "0"], "rate"),
        (["--recipe", "query"], "--victim"),
        (["--only-label", "nope"], "诈骗"),
        (["--protect", "("], "pattern"),
        (["--no-train"], "--train"),
        (["--resume"], "--out"),
    ],
)
def test_bad_usage_names_the_cause(options, message, run):
    assert message in run("attack", *options, code=2).stderr


def test_the_input_is_never_overwritten(run, tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes(EXAMPLE.read_bytes())
    run("attack", data, "--out", data, code=2)
    assert data.read_bytes() == EXAMPLE.read_bytes()


def test_users_text_cannot_act_on_the_terminal(run, tmp_path):
    data = tmp_path / "data.jsonl"
    data.write_text(json.dumps({"text": "\x1b[2J[bold]很好吃[/x]", "label": "好评"}))
    shown = run("attack", data, "--scorer", "random", "--out", tmp_path / "run.jsonl").stdout
    assert "\x1b" not in shown
    assert "[/x]" in shown


def test_the_stored_command_holds_no_secret(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.py").write_text(
        "def predict(texts):\n    return ['好评'] * len(texts)\n", "utf-8"
    )
    options = ["--victim", "py:v.py:predict", "--header", "X-Key: hunter2", "--out", "run.jsonl"]
    run("attack", "--limit", 2, "--strategies", "pinyin,split", *options)
    meta = (tmp_path / "run.meta.json").read_text("utf-8")
    assert "hunter2" not in meta
    assert "--strategies pinyin,split --limit 2 --out run.jsonl --victim" in meta


def test_a_damaged_cache_is_rebuilt(run, home, tmp_path):
    data = tmp_path / "data.txt"
    data.write_text("缓存很好\t好评\n缓存太差\t差评\n", "utf-8")
    first = run("attack", data, "--scorer", "tfidf").stdout
    for counts in Path(home).glob("cache/*/tfidf-*/counts.json"):
        counts.write_text("[")
    assert run("attack", data, "--scorer", "tfidf").stdout == first
