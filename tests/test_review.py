"""A review by spreadsheet: the figures follow it, its bans hold, and it leaves a regression set."""

import csv
import json
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest
from gate_fixtures import FRAUD, NORMAL, audit_command, audited, brittle, start_project, sturdy
from hypothesis import given, strategies as st

import zhadv
from zhadv import Edit, ZhadvError
from zhadv.auditing.review import bans_from
from zhadv.core.edits import apply_edits
from zhadv.engine.constraints.bans import Bans


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_project(tmp_path, monkeypatch)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(rows, path="marked.csv", encoding="utf-8", **dialect):
    with Path(path).open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def marked(changed, mark="x", folder="out"):
    Path("review.csv").unlink(missing_ok=True)
    zhadv.write_review(folder, "review.csv")
    return [row | {"meaning_changed": mark * bool(changed(row))} for row in rows_of("review.csv")]


def reviewed(rows, **outputs):
    return zhadv.read_review("out", save(rows), **outputs)["victims"][0]


def test_each_distinct_success_is_written_once(run):
    audit_command(run, "brittle", "out", "--victim", "py:v.py:brittle")
    records = [r for path in Path("out").glob("*/*.jsonl") for r in zhadv.RunFile(path).records()]
    broke = {record["adversarial"] for record in records if record["status"] == "success"}
    run("review", "out", "--out", "all.csv")
    assert sorted(row["disguised"] for row in rows_of("all.csv")) == sorted(broke)
    assert zhadv.write_review("out", "one.csv", per_row=1) == len(FRAUD)
    with pytest.raises(ZhadvError, match="may hold marks"):
        zhadv.write_review("out", "all.csv")


def test_the_gated_classes_are_reviewed_first():
    def by_heart(texts):
        right = dict(FRAUD + NORMAL)
        return [right.get(text, "normal" if "请" in text else "fraud") for text in texts]

    audited(by_heart, "out", rows=NORMAL + FRAUD, only_label="fraud")
    labels = [row["label"] for row in marked(bool)]
    assert labels == sorted(labels) and set(labels) == {"fraud", "normal"}


def test_the_figures_follow_the_marks_and_can_be_put_back():
    before = audited(brittle, "out", lang="zh")
    rows = marked(lambda row: "老板" in row["text"])
    result = reviewed(rows)
    assert (before["weakest"]["value"], result["review"]["reopened"]) == (0, 5)
    assert result["weakest"]["value"] == pytest.approx(5 / 30)
    assert result["by_rate"]["all"][-1]["value"] == result["accuracy"]["attacked"]["value"]
    assert json.loads(Path("out/summary.json").read_bytes())["victims"] == [result]
    assert zhadv.report("out", "again.html")["victims"] == [result]
    assert "复核否决了" in Path("out/report.html").read_text("utf-8")
    undone = reviewed([row | {"meaning_changed": "no"} for row in rows])
    assert undone["classes"] == before["classes"]


def test_a_row_stays_broken_while_one_of_its_successes_stands():
    audited(brittle, "out", recipes=("aegp",), rates=(0.2, 0.4), rate=0.4)
    rows = marked(lambda row: False)
    first = {row["row"]: row["key"] for row in reversed(rows)}
    result = reviewed([row | {"meaning_changed": row["key"] in first.values()} for row in rows])
    alone = sum([row["row"] for row in rows].count(each) == 1 for each in first)
    assert result["review"]["reopened"] == alone < len(first)
    zhadv.write_review("out", "next.csv", per_row=1)
    assert sum(row["meaning_changed"] == "no" for row in rows_of("next.csv")) == len(first) - alone


def test_rejecting_successes_is_no_way_to_pass(run):
    audit_command(run, "brittle", "out", "--fail-under", 0.9, code=1)
    printed = run("review", "out", "--read", save(marked(lambda row: True)), "--json", code=1)
    (result,) = json.loads(printed.stdout)["victims"]
    assert (result["weakest"]["value"], result["incomplete"]) == (1, ["reopened"])
    audited(sturdy, "old")
    audited(brittle, "out", "old")
    assert reviewed(marked(lambda row: True))["failed"] == ["baseline"]


def test_banned_edits_never_come_back_and_the_search_goes_on(run):
    audit_command(run, "brittle", "out")
    rows = marked(lambda row: "homophone" in row["strategies"])
    assert reviewed(rows, bans="bans.xlsx")["review"]["reopened"]
    bans = zhadv.read_bans("bans.xlsx")
    summary = audit_command(run, "brittle", "again", "--bans", "bans.xlsx", "--baseline", "out")
    assert "--bans bans.xlsx" in summary["commands"][0]
    assert summary["victims"][0]["weakest"]["value"] == 0
    audit_command(run, "brittle", "later", "--baseline", "again")  # which keeps the bans
    for folder in ("again", "later"):
        found = [row["disguised"] for row in marked(lambda row: False, folder=folder)]
        assert found and not any(form in text for _, form in bans for text in found)
    zhadv.read_review("later", "review.csv", bans="all.csv")
    assert set(zhadv.read_bans("all.csv")) == set(bans)


def test_a_ban_may_be_typed_with_a_space_after_the_comma():
    Path("bans.csv").write_text("text,disguised\n转账, 转帐\n", encoding="utf-8")
    assert Bans(zhadv.read_bans("bans.csv")).forbids("请转账", [Edit(2, 3, "帐", "homophone")])


def test_the_other_commands_keep_to_the_bans_too(run):
    Path("one.csv").write_text("text,label\n转账,fraud\n")
    Path("bans.csv").write_text("text,disguised\n转账,zhuan账\n")
    for command in (["attack", "--scorer", "random"], ["augment", "-n", 20]):
        limits = ["--strategies", "pinyin", "--rate", 1, "--unit", "char", "--out", "run.jsonl"]
        run(command[0], "one.csv", *command[1:], *limits)
        assert "zhuan" in Path("run.jsonl").read_text("utf-8")
        run(command[0], "one.csv", *command[1:], *limits, "--bans", "bans.csv")
        assert "zhuan" not in Path("run.jsonl").read_text("utf-8")


def test_the_accepted_texts_are_a_regression_set(run):
    audited(brittle, "out")
    rows = marked(lambda row: "老板" in row["text"])
    accepted = reviewed(rows, accepted="accepted.csv", bans="bans.csv")["review"]["accepted"]
    for pairs in ("accepted.csv", "marked.csv"):
        old, new = zhadv.evaluate(None, [brittle, sturdy], pairs=pairs, fail_under=1)
        assert (old["passed"], new["passed"], new["pairs"]["rows"]) == (False, True, accepted)


def test_a_review_that_rejects_nothing_leaves_bans_that_can_be_given():
    audited(brittle, "out", rows=[(text, (label,)) for text, label in FRAUD + NORMAL])
    for suffix in ("csv", "xlsx"):
        reviewed(marked(lambda row: False), bans=f"bans.{suffix}", accepted=f"kept.{suffix}")
        assert zhadv.read_bans(f"bans.{suffix}") == []
        (summary,) = zhadv.evaluate(None, [sturdy], pairs=f"kept.{suffix}", fail_under=1)
        assert summary["passed"] and list(summary["classes"]) == ["fraud"]


def test_texts_stay_text_in_a_workbook_that_is_saved_again():
    audited(brittle, "out", rows=[(f"={text}", label) for text, label in FRAUD + NORMAL])
    count = zhadv.write_review("out", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    _, _, text, disguised, mark, *_ = book.active[2]
    assert text.value[0] == "=" and text.data_type == disguised.data_type == "s"
    mark.value = 1
    book.create_sheet("notes")["A1"] = "备注"
    book.save("review.xlsx")
    review = zhadv.read_review("out", "review.xlsx")["victims"][0]["review"]
    assert (review["rejected"], review["accepted"]) == (1, count - 1)


@pytest.mark.parametrize(
    ("mark", "form"),
    [
        ("是", {"encoding": "gbk"}),
        ("√", {"encoding": "gbk", "delimiter": ";"}),
        ("X", {"encoding": "cp1252"}),  # every Chinese character becomes "?"
        ("TRUE", {"encoding": "utf-16", "delimiter": "\t", "path": "marked.txt"}),
        (" Ｙｅｓ", {"encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL}),
    ],
)
def test_a_sheet_reads_back_as_excel_saves_it(mark, form):
    audited(brittle, "out")
    rows = [row | {"备注": "看过"} for row in marked(lambda row: "老板" in row["text"], mark)[::-1]]
    review = zhadv.read_review("out", save(rows, **form))["victims"][0]["review"]
    assert review["reopened"] == 5 and review["accepted"] + review["rejected"] == len(rows)


def test_a_sheet_that_is_unclear_changes_nothing():
    audited(brittle, "out")
    first, second, *_ = marked(lambda row: True)
    for rows, cause in (
        ([first, second | {"meaning_changed": "maybe"}], "line 3: meaning_changed holds 'maybe'"),
        ([first, second | {"meaning_changed": "✓"}], "both ticks and crosses"),
        ([first | {"key": ""}], "line 2: the key is"),
        ([first | {"key": "k" + "0" * 16}], "No text of marked.csv is from the audit"),
        ([{"text": "转账", "meaning_changed": "x"}], "holds no review"),
    ):
        with pytest.raises(ZhadvError, match=cause):
            reviewed(rows)
    with pytest.raises(ZhadvError, match="also an input"):
        reviewed([first], bans="marked.csv")
    assert not Path("out/review.json").exists()


TEXT = "今天 不好吃，请转账"
EDITS = st.dictionaries(
    st.integers(0, len(TEXT) - 1),
    st.tuples(st.booleans(), st.sampled_from(["*", " ", "号", ""])),
    min_size=1,
    max_size=4,
).map(lambda found: [Edit(at, at + (n or not new), new, "s") for at, (n, new) in found.items()])


def record(edits):
    written = apply_edits(TEXT, edits)
    return {"text": TEXT, "adversarial": written, "edits": [edit._asdict() for edit in edits]}


@given(st.lists(EDITS, max_size=3), st.lists(EDITS, max_size=3))
def test_the_bans_rule_out_every_rejected_text(rejected, accepted):
    bans = Bans(bans_from(map(record, rejected), map(record, accepted)))
    assert all(bans.forbids(TEXT, edits) for edits in rejected)


def test_the_bans_spare_what_was_accepted_or_explained():
    tone, word, mark = Edit(4, 5, "号", "s"), Edit(8, 9, "zhuan", "s"), Edit(0, 1, "金", "s")
    assert bans_from([record([tone, word])], [record([word])]) == [("好吃", "号吃")]
    assert bans_from([record([mark, tone]), record([tone])], []) == [("好吃", "号吃")]


@given(EDITS, EDITS)
def test_a_ban_holds_exactly_if_some_of_the_edits_spell_it(banned, edits):
    form = apply_edits(TEXT, banned)
    subsets = (some for size in range(len(edits)) for some in combinations(edits, size + 1))
    assert Bans([(TEXT, form)]).forbids(TEXT, edits) == any(
        apply_edits(TEXT, some) == form for some in subsets
    )
