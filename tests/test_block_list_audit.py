"""Auditing a block list word by word, with no labels."""

import json
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import zhadv
from zhadv import AuditSettings, audit_block_list
from zhadv.auditing.block_lists.disguises import PER_STRATEGY, WordDisguiser
from zhadv.auditing.block_lists.trial import missed_forms
from zhadv.plugins.victims.keywords import ExactWords

ODD = "<img src=x onerror=alert(1)>毒"
WORDS = ["贷款", "貸款", "微信", "代开发票", "发票", ODD, "***"]
MESSAGES = ["办理贷款请加微信", "低息贷款，当天到账", "今天去散步", "<script>贷款</script>"]
LIST = ["--victim", "keywords:words.txt"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("\n".join(WORDS), "utf-8")
    Path("caught.txt").write_text("\n".join(MESSAGES), "utf-8")


@pytest.fixture(scope="module")
def disguiser():
    return WordDisguiser(AuditSettings(), 0)


def by_word(victim):
    return {each["word"]: each for each in victim["words"]}


def audited(run, *arguments, code=0):
    return json.loads(run("audit", *arguments, "--out", "out", "--json", code=code).stdout)


def test_a_list_alone_is_compared_with_its_matcher(run):
    summary = audited(run, *LIST, "--victim", "matcher:words.txt")
    assert summary == json.loads(Path("out/summary.json").read_bytes())
    assert summary["words"] == {"listed": 7, "tested": 7, "undisguised": 1}
    exact, matched = summary["victims"]
    assert exact["disguises"]["recall"] < 0.3 < 0.75 < matched["disguises"]["recall"]
    gained = exact["disguises"]["missed"] - matched["disguises"]["missed"]
    assert summary["comparisons"] == [{"first": 0, "second": 1, "gained": gained, "lost": 0}]
    loan = by_word(exact)["贷款"]["strategies"]
    assert "dai款" in loan["pinyin"]["missed"] and loan["mixed"]["missed"]
    assert loan["traditional"] == {"tried": 1, "missed": []}  # that form is listed too
    matcher = zhadv.open_matcher(WORDS)
    assert not any(matcher.find([form for w in matched["words"] for form in missed_forms(w)]))
    assert not any(w in f for each in exact["words"] for f in missed_forms(each) for w in WORDS)


@pytest.mark.parametrize("name", ["caught.txt", "caught.csv"])
def test_messages_give_contexts_and_are_rewritten_whole(run, name):
    rows = (f"{number},{text}" for number, text in enumerate(MESSAGES))
    Path("caught.csv").write_text("\n".join(["id,text", *rows]), "utf-8")
    summary = audited(run, name, *LIST)
    assert summary["data"] == {"file": name, "rows": 4, "with_words": 3}
    [victim] = summary["victims"]
    assert [(w["word"], w["messages"]) for w in victim["words"][:2]] == [("贷款", 3), ("微信", 1)]
    # The other listed word in its message does not stand in for it.
    assert by_word(victim)["微信"]["recall"] == 0
    assert (victim["messages"]["tried"], victim["messages"]["missed"]) == (3, 3)
    for example in victim["messages"]["examples"]:
        assert example["text"] in MESSAGES and not any(w in example["disguised"] for w in WORDS)


def test_a_context_that_is_caught_by_itself_is_not_used():
    sent = []

    def service(texts):
        sent.extend(texts)
        return ["block" if "低息" in text or "贷款" in text else "allow" for text in texts]

    settings = AuditSettings(strategies=("pinyin",))
    summary = audit_block_list(["keywords:words.txt", service], "out", settings, messages=MESSAGES)
    own = summary["victims"][1]
    assert by_word(own)["贷款"]["recall"] == 0 and not by_word(own)["微信"]["caught"]
    assert any(re.fullmatch("办理(dai款|贷kuan)请加", text) for text in sent)
    assert (own["messages"]["tried"], own["messages"]["missed"]) == (3, 2)


def test_an_allowed_phrase_is_no_context():
    zhadv.open_matcher(["贷款"], allow=["助学贷款"]).save("saved")
    summary = audit_block_list("matcher:saved", "out", messages=["申请助学贷款", "办理贷款"])
    assert summary["victims"][0]["disguises"]["recall"] > 0.75


def test_errors_and_untested_lists_never_pass(run):
    def flaky(texts):
        return [zhadv.VictimError("down") if "dai" in text else "block" for text in texts]

    summary = audit_block_list([flaky, "keywords:words.txt"], "out", AuditSettings(fail_under=0))
    broken, exact = summary["victims"]
    assert (broken["verdict"], exact["verdict"], summary["passed"]) == ("incomplete", "pass", False)
    assert broken["errors"] == broken["disguises"]["missed"] > 0
    assert audited(run, *LIST, "--fail-under", 0.5, code=1)["verdict"] == "fail"
    [capped] = audited(run, *LIST, "--total-queries", 60, code=1)["victims"]
    assert capped["incomplete"] == ["errors"] and capped["queries"] <= 60
    locked = audited(run, *LIST, "--protect", ".+", "--fail-under", 0, code=1)
    assert locked["victims"][0]["incomplete"] == ["nothing_attacked"]


def test_a_sample_of_words_is_owned_up_to_and_changes_no_words_result(run):
    whole = by_word(audited(run, *LIST)["victims"][0])
    assert "To test every word" in run("audit", *LIST, "--out", "out", "--rows-per-class", 2).stdout
    some = by_word(json.loads(Path("out/summary.json").read_bytes())["victims"][0])
    assert len(some) == 2 and some == {word: whole[word] for word in some}
    [victim] = audited(run, "caught.txt", *LIST, "--rows-per-class", 1)["victims"]
    assert list(by_word(victim)) == ["贷款"] and victim["messages"]["tried"] == 2


def test_labels_lead_to_the_usual_audit_unless_it_is_asked_by_word(run):
    Path("spam.csv").write_text("text,label\n办理贷款,spam\n今天去散步,ham", "utf-8")
    named = ["spam.csv", *LIST, "--label-map", "allow=ham,block=spam"]
    assert audited(run, *named, "--by-word")["victims"][0]["messages"]["missed"] == 1
    assert "accuracy" in audited(run, *named, "--no-train", "--recipes", "aegp")["victims"][0]
    assert audited(run, *LIST)["kind"] == "block_list"
    assert not list(Path("out").rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit --victim py:none.py:f --out new", "Only a block list"),
        ("audit --victim keywords:none.txt --out new", "none.txt"),
        ("audit clean.txt --victim keywords:words.txt --out new", "No row of clean.txt"),
        ("audit --victim keywords:words.txt --out new --baseline out", "--baseline needs"),
        ("audit --victim keywords:words.txt --out new --only-label a --fpr 0.1", "--fpr needs"),
        ("audit --victim keywords:words.txt --out words.txt", "is a file"),
        ("review out --out new.xlsx", "audit by word"),
        ("report out --out new.csv", "audit by word"),
    ],
)
def test_refusals(run, arguments, message):
    Path("clean.txt").write_text("今天去散步\n天气很好", "utf-8")
    if " out" in arguments:
        audited(run, *LIST)
    assert message in run(*arguments.split(), code=2).stderr
    assert not list(Path().glob("new*"))


def test_the_advice_runs(run):
    audited(run, "caught.txt", *LIST, "--strategies", "pinyin")
    advice = re.findall("<pre>(.*)</pre>", Path("out/report.html").read_text("utf-8"))[-1]
    victims = json.loads(run(*shlex.split(unescape(advice))[1:]).stdout)["victims"]
    assert [each["victim"] for each in victims] == ["keywords:words.txt", "matcher:words.txt"]


def test_the_page_shows_each_word_as_text_in_both_languages(run):
    if not shutil.which("chromium"):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    [victim] = audited(run, "caught.txt", *LIST)["victims"]
    run("report", "out", "--lang", "zh", "--out", "zh.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for name, kind in (("out/report.html", "pinyin"), ("zh.html", "拼音")):
            page.goto(Path(name).resolve().as_uri())
            assert page.locator("img, script").count() == 0
            assert page.locator(".word").count() == len(WORDS) and ODD in page.inner_text("main")
            first = page.locator(".word").first.text_content()
            assert kind + victim["words"][0]["strategies"]["pinyin"]["missed"][0] in first
            assert page.evaluate("document.documentElement.scrollWidth") == 390


@given(st.text("贷款不三好发aQ1 *❤️\u200b𠮷", min_size=1, max_size=12))
def test_disguises_are_distinct_and_never_hold_the_word(disguiser, word):
    drawn = disguiser.disguises(word)
    forms = [form for some in drawn.values() for form in some]
    assert len(set(forms)) == len(forms) and not any(word in form for form in forms)
    assert all(0 < len(some) <= PER_STRATEGY for some in drawn.values())
    assert drawn == disguiser.disguises(word)


@given(st.sets(st.text("ab", min_size=1, max_size=3)), st.text("abc"))
def test_exact_words_are_each_found_once(words, text):
    wanted = [(at, word) for at in range(len(text)) for word in words if text.startswith(word, at)]
    assert sorted(ExactWords(words).find(text)) == sorted(wanted)
