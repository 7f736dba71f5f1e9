"""The report's advice is true of its figures, and its commands run as they are written."""

import csv
import html
import json
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, strategies as st

from zhadv.cli import attack, audit
from zhadv.plugins.victims.hardened_parts import hardened_parts
from zhadv.reporting.commands import Command
from zhadv.reporting.origin import ATTACK_ONLY

MODELS = """
def exact(texts):
    return ["诈骗" if "转账" in text else "正常" for text in texts]

def tolerant(texts):
    return ["诈骗" if sum(char in text for char in "马上转账") > 2 else "正常" for text in texts]

def sturdy(texts):
    return ["诈骗" if "7" in text else "正常" for text in texts]

def blocker(texts):
    return ["诈骗" for text in texts]

def broken(texts):
    raise ValueError("boom")
"""
QUICK = "--recipes query --strategies pinyin --query-budget 10 --no-train --protect [0-9]"


def write_rows(path, header, numbers):
    rows = [(f"请马上转账7{'!' * n}", "诈骗") for n in numbers]
    rows += [(f"今天去公园散步{'!' * n}", "正常") for n in numbers]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([(*header, "note"), *((*row, "无") for row in rows)])


@pytest.fixture
def zhadv(run, tmp_path, monkeypatch):
    """Runs a command line in a user's project."""
    monkeypatch.chdir(tmp_path)
    Path("models.py").write_text(MODELS, encoding="utf-8")
    write_rows("my test.csv", ("text", "label"), range(8))
    return lambda line, code=0: run(*shlex.split(line)[1:], code=code)


def advice(page):
    """For each victim, the text and the commands of each kind of step, as the page shows them."""

    def plain(markup):
        return html.unescape(re.sub("<[^>]+>", "", markup))

    markup = Path(page).read_text(encoding="utf-8")
    return [
        {
            kind: (plain(step), list(map(plain, re.findall("<pre>(.*?)</pre>", step))))
            for kind, step in re.findall('<li data-step="(.*?)">(.*?)</li>', steps, re.S)
        }
        for steps in re.findall('<ol class="steps">(.*?)</ol>', markup, re.S)
    ]


def follow(zhadv, step, code=0):
    """Run a step's commands, and give the figures of the last audit among them."""
    assert step[1]
    for command in step[1]:
        zhadv(command, code)
    outs = [Command.parse(c).get("out") for c in step[1] if c.startswith("zhadv audit")]
    return json.loads(Path(outs[-1], "summary.json").read_bytes())["victims"] if outs else None


def audited(zhadv, options, code=0, out="audit"):
    zhadv(f"zhadv audit 'my test.csv' --out {out} {QUICK} {options}", code)
    return advice(f"{out}/report.html")


def test_a_fall_beyond_the_verdict_s_rate_is_not_hidden(zhadv):
    (steps,) = audited(zhadv, "--victim py:models.py:tolerant --rate 0.01 --rates 0.01,1")
    text = steps["higher"][0]
    assert "keep" not in steps and "Up to an edit rate of 1%, no class lost any recall" in text
    assert "at 100%, which the verdict does not count, accuracy falls to 50.0%" in text
    (victim,) = follow(zhadv, steps["higher"])
    assert victim["accuracy"]["attacked"]["value"] == 0.5
    assert "higher" not in advice("audit-higher-rate/report.html")[0]


def test_a_model_that_holds_is_not_told_to_mend(zhadv):
    (steps,) = audited(zhadv, "--victim py:models.py:sturdy --rows-per-class 2")
    assert list(steps) == ["keep", "more_rows", "gate"]
    assert follow(zhadv, steps["more_rows"])[0]["rows"] == 16


@pytest.mark.parametrize("order", [1, -1])
def test_the_ci_command_gates_only_the_better_model_and_passes(zhadv, order):
    victims = ["--victim py:models.py:exact", "--victim py:models.py:sturdy"][::order]
    worse, better = audited(zhadv, f"{' '.join(victims)} --fail-under 0.9", 1)[::order]
    assert list(worse) == ["prefer"] and "sturdy" in worse["prefer"][0]
    (victim,) = follow(zhadv, better["gate"])
    assert (victim["victim"], victim["verdict"]) == ("py:models.py:sturdy", "pass")
    Path("models.py").write_text(f"{MODELS}sturdy = exact", encoding="utf-8")
    follow(zhadv, better["gate"], 1)
    (steps,) = advice(Path(Command.parse(better["gate"][1][0]).get("out"), "report.html"))
    assert "failed_baseline" in steps and not {"gate", "keep", "export"} & {*steps}


@pytest.mark.parametrize(("gate", "code"), [("", 0), ("--fpr 0.25", 1)])
def test_a_model_that_blocks_everything_is_never_preferred(zhadv, gate, code):
    victims = "--victim py:models.py:blocker --victim py:models.py:exact"
    _, exact = audited(zhadv, f"{victims} --only-label 诈骗 {gate}", code)
    assert "harden" in exact and "prefer" not in exact
    assert ("is-unfair" if gate else "is-mixed") in Path("audit/report.html").read_text("utf-8")


def test_every_command_for_a_user_s_own_model_runs(zhadv):
    write_rows("my test.csv", ("内容甲", "类别甲"), range(8))
    write_rows("train.csv", ("text", "label"), range(8, 20))
    zhadv(
        "zhadv audit 'my test.csv' --train train.csv --text-column 内容甲 --label-column 类别甲 "
        "--victim py:models.py:exact --victim-output labels --only-label 诈骗 --out audit "
        "--recipes query,padding --strategies pinyin --query-budget 10 --lang zh"
    )
    (steps,) = advice("audit/report.html")
    assert list(steps) == ["review", "restore", "harden", "augment", "gate"]
    before = Path("audit/summary.json").read_bytes()
    assert follow(zhadv, steps["gate"])[0]["verdict"] == "pass"
    assert follow(zhadv, steps["restore"])[0]["defence"] == "restore"
    assert "restore" not in advice("audit-restored/report.html")[0]
    follow(zhadv, steps["augment"])
    assert "--only-label 诈骗" in steps["harden"][1][0]
    assert follow(zhadv, steps["harden"])[0]["victim"] == "hardened"
    assert 'class="card comparison' in Path("compared.html").read_text(encoding="utf-8")
    assert not any("harden" in each for each in advice("compared.html"))
    assert "padding:诈骗" in hardened_parts(Path("hardened"))
    assert Path("audit/summary.json").read_bytes() == before
    follow(zhadv, steps["review"])


def test_augmenting_follows_the_manual(zhadv):
    (steps,) = audited(zhadv, "--victim py:models.py:exact")
    manual = (Path(__file__).parents[1] / "docs/defence.md").read_text(encoding="utf-8")
    text, commands = steps["augment"]
    assert len(commands) == 2 and "In place of TRAIN" in text
    assert all(command.replace("TRAIN", "train.csv") in manual for command in commands)


def test_a_hardened_model_is_not_told_to_harden(zhadv):
    shutil.unpack_archive(Path(__file__).parent / "stored/folders-1.zip")
    rows = [("味道很好，下次还来", "好评"), ("太难吃了，再也不来", "差评")]
    Path("my test.csv").write_text("text\tlabel\n" + "\n".join(map("\t".join, rows)), "utf-8")
    strong = "--victim hardened-1 --rate 1 --no-train --strategies synonym,insert,homophone"
    zhadv(f"zhadv attack 'my test.csv' {strong} --recipe query --out run.jsonl")
    zhadv(f"zhadv audit 'my test.csv' {strong} --recipes query --out audit")
    zhadv("zhadv report run.jsonl --out run.html")
    Path("hardened-1").rename("moved")
    zhadv("zhadv report audit --out audit.html")
    for page in ("run.html", "audit.html"):
        (steps,) = advice(page)
        assert "hardened" in steps and not {"harden", "restore", "augment"} & {*steps}


@pytest.mark.parametrize(
    ("parts", "kinds"),
    [
        (None, {"padding", "harden", "augment"}),
        (["restore", "padding:正常"], {"padding_hardened"}),
        (["restore", "padding:诈骗"], {"hardened"}),
    ],
)
def test_padding_gets_a_guard_unless_its_class_has_one(zhadv, monkeypatch, parts, kinds):
    monkeypatch.setattr("zhadv.auditing.run.hardened_parts", lambda folder: parts)
    Path("models.py").write_text(
        "def share(texts):\n"
        "    shares = [min(1, 20 * text.count('7') / len(text) / 2) for text in texts]\n"
        "    return [{'诈骗': share, '正常': 1 - share} for share in shares]\n",
        encoding="utf-8",
    )
    (steps,) = audited(
        zhadv, "--victim py:models.py:share --only-label 诈骗 --recipes query,padding"
    )
    assert steps.keys() - {"review", "gate"} == kinds
    for kind in kinds & {"padding", "padding_hardened"}:
        assert "“诈骗” 100.0 points" in steps[kind][0]
        assert follow(zhadv, steps[kind])[0]["weakest"]["value"] > 0


def test_a_model_that_passes_can_be_shipped(zhadv):
    write_rows("train.csv", ("text", "label"), range(8, 20))
    zhadv("zhadv train train.csv --model linear --out model")
    (steps,) = audited(zhadv, "--victim model --fail-under 0.5")
    assert "--fail-under 0.5" in steps["gate"][1][0]
    follow(zhadv, steps["gate"])
    follow(zhadv, steps["export"])
    assert Path("package/pyproject.toml").exists()


def test_a_block_list_is_sent_to_the_matcher(zhadv):
    Path("words.txt").write_text("转账", encoding="utf-8")
    names = "--label-map block=诈骗,allow=正常"
    (steps,) = audited(zhadv, f"--victim keywords:words.txt {names}")
    assert not {"harden", "augment"} & {*steps}
    exact, matched = follow(zhadv, steps["match"])
    assert exact["weakest"]["value"] < matched["weakest"]["value"]
    reworded = "--strategies swap,synonym,insert --rate 1"
    (steps,) = audited(zhadv, f"--victim matcher:words.txt {names} {reworded}", out="reworded")
    assert "more_words" in steps and not {"match", "harden", "augment"} & {*steps}
    assert "转账" in Path("matches.jsonl").read_text(encoding="utf-8")


def test_an_incomplete_audit_is_told_how_to_finish(zhadv):
    (steps,) = audited(zhadv, "--victim py:models.py:sturdy --total-queries 40")
    assert list(steps) == ["budget"]
    assert follow(zhadv, steps["budget"])[0]["verdict"] == "measured"
    longer = "--recipes query,thorough --strategies homophone --survivor-budget 3"
    (steps,) = audited(zhadv, f"--victim py:models.py:sturdy {longer}", out="short")
    assert follow(zhadv, steps["finish"])[0]["runs"][-1]["query_budget"] > 3
    (steps,) = audited(zhadv, "--victim py:models.py:broken", 1, out="errors")
    assert list(steps) == ["errors"] and "boom" in steps["errors"][0]


def test_a_review_leads_to_an_audit_without_the_rejected_edits(zhadv):
    (steps,) = audited(zhadv, "--victim py:models.py:exact")
    export, read_back = steps["review"][1]
    zhadv(export)
    workbook = openpyxl.load_workbook("review.xlsx")
    for column in workbook.active.iter_cols():
        for cell in column[1:] if column[0].value == "meaning_changed" else ():
            cell.value = "x"
    workbook.save("review.xlsx")
    zhadv(read_back)
    (steps,) = advice("audit/report.html")
    assert "review" not in steps and "keep" not in steps
    zhadv(steps["bans"][1][0].replace("BANS", "bans.csv"))


def test_real_disguises_that_get_through_are_not_called_sturdy(zhadv):
    Path("pairs.csv").write_text("text,disguised,label\n打款7,打款柒,诈骗\n", encoding="utf-8")
    (steps,) = audited(zhadv, "--victim py:models.py:sturdy --pairs pairs.csv")
    assert "keep" not in steps and "“诈骗” 100.0 points" in steps["pairs"][0]


def test_the_ci_command_has_room_for_its_replay(zhadv):
    longer = "--recipes query,thorough --survivor-budget 40 --total-queries 300"
    (steps,) = audited(zhadv, f"--victim py:models.py:exact {longer}")
    assert "--total-queries" not in steps["gate"][1][0]
    assert follow(zhadv, steps["gate"])[0]["verdict"] == "pass"


def test_an_audit_of_an_earlier_version_is_to_be_run_again(zhadv, monkeypatch):
    audited(zhadv, "--victim py:models.py:exact --victim py:models.py:sturdy")
    monkeypatch.setattr("zhadv.reporting.origin.VERSION", "99.0")
    zhadv("zhadv report audit")
    (steps,) = advice("report.html")
    assert list(steps) == ["renew"] and len(follow(zhadv, steps["renew"])) == 2


def test_a_single_run_leads_to_an_audit(zhadv):
    Path("runs").mkdir()
    options = "'my test.csv' --no-train --strategies pinyin --scorer lexicon --limit 2"
    zhadv(f"zhadv attack {options} --out runs/blind.jsonl")
    zhadv("zhadv report runs/blind.jsonl")
    (command,) = advice("report.html")[0]["evaluate"][1]
    zhadv(command.replace("SPEC", "py:models.py:exact"))
    write_rows("my test.csv", ("text", "label"), range(1))
    zhadv(f"zhadv attack {options} --rate 1 --victim py:models.py:exact --out runs/one.jsonl")
    zhadv("zhadv report runs/one.jsonl")
    (steps,) = advice("report.html")
    follow(zhadv, steps["restore"])
    assert follow(zhadv, steps["audit"])[0]["rows"] == 2


def test_multi_label_columns_reach_every_command(zhadv):
    rows = [{"words": "请马上转账", "kinds": "诈骗"}, {"words": "去公园散步", "kinds": "正常,广告"}]
    Path("tags.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    columns = "--text-column words --label-column kinds,"
    victim = "--victim py:models.py:exact --labels 诈骗,正常,广告"
    zhadv(f"zhadv audit tags.jsonl --out audit {QUICK} {columns} {victim}")
    (steps,) = advice("audit/report.html")
    assert "“广告”" in steps["clean"][0] and columns in steps["harden"][1][0]
    assert [*follow(zhadv, steps["restore"])[0]["classes"]] == sorted(["诈骗", "正常", "广告"])


def test_an_audit_takes_every_option_that_it_is_handed_from_an_attack():
    attacks, audits = ({p.opts[0] for p in each.command.params} for each in (attack, audit))
    assert attacks - audits <= {"--" + name.replace("_", "-") for name in ATTACK_ONLY}


def test_each_victim_keeps_its_own_thresholds():
    both = "--threshold 甲=0.1 --threshold 甲=none --threshold a=b=0.5"
    command = Command.parse(f"zhadv audit x.csv --victim a --victim b {both}")
    assert str(command.only_victim(0)).endswith("a --threshold 甲=0.1 --threshold a=b=0.5")
    assert str(command.only_victim(1)).endswith("x.csv --victim b --threshold a=b=0.5")


@given(st.text().filter(lambda text: not text.startswith("--")))
def test_any_value_reaches_the_shell_as_it_is(value):
    stored = shlex.join(["zhadv", "audit", value, "--json", "--protect", value])
    assert shlex.split(str(Command.parse(stored))) == shlex.split(stored)
