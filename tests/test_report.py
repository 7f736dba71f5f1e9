import csv
import json
import re
import shutil
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import get_args

import openpyxl
import pypdfium2
import pytest
from gate_fixtures import audited, brittle, sturdy

from zhadv import read_review, write_review
from zhadv.api.attacking import attack
from zhadv.api.auditing import audit
from zhadv.api.reports import report
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.components import Strategy
from zhadv.core.edits import Edit, Proposal, apply_edits
from zhadv.core.record import StopReason
from zhadv.core.settings import AttackSettings
from zhadv.data.output import write_records
from zhadv.data.run_file import RunFile
from zhadv.plugins.recipes import RECIPES
from zhadv.plugins.registry import Component, registry
from zhadv.plugins.strategies import declared_strategies
from zhadv.plugins.victims.remote import no_label
from zhadv.reporting.comparing import compare
from zhadv.reporting.gate_wording import gate_lines
from zhadv.reporting.wording import Wording, find_recipe

SCRIPT = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>转账"
ODD = "$a$<b>骗"
ROWS = [
    (SCRIPT, ODD),
    ("=1+1转账", ODD),
    ("😀𠀀请马上转账", ODD),
    *((f"第{number}天去公园散步", "正常") for number in range(30)),
]
BLIND = AttackSettings(scorer="lexicon", strategies=("pinyin", "homophone"), rate=1)
CLASSES = [f"内容安全/一级分类/新闻资讯与时事评论/第{number:02}类" for number in range(25)]
# 210 mm less the margins, at 96 pixels to the inch.
A4_WIDTH = 703
IS_ON_SCREEN = """part => {
  const box = part.getBoundingClientRect();
  const at = (x, y) => part.contains(document.elementFromPoint(x, y));
  return at(box.left + 3, box.top + 3) && at(box.right - 3, box.bottom - 3);
}"""
CLICK_EACH_CELL = """links => links.map((link) => {
  link.click();
  const cell = link.parentNode;
  const rows = [...document.querySelectorAll("article")];
  return [
    cell.closest("table").rows[0].cells[cell.cellIndex].textContent,
    cell.parentNode.cells[0].textContent,
    link.textContent,
    rows.map((row) => +row.dataset.row),
    rows.map((row) => [...row.querySelectorAll("rt")].map((name) => name.textContent)),
  ];
})"""


def keyword(texts):
    return [ODD if "转账" in text else "正常" for text in texts]


def another(texts):
    return ["正常"] * len(texts)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    settings = AuditSettings(strategies=("pinyin", "homophone"), rates=(0.2, 1), query_budget=10)
    command = "zhadv audit '<i>.csv' --victim model --out audit"
    audit(ROWS, keyword, out / "audit", settings, train=False, command=command)
    attack(ROWS, BLIND, victim=keyword, out=out / "scored.jsonl")
    attack(ROWS, BLIND, victim=another, out=out / "other.jsonl")
    attack(ROWS[:5], BLIND, victim=keyword, out=out / "few.jsonl")
    attack([text for text, _ in ROWS], BLIND, out=out / "blind.jsonl")
    return out


def by_digits(texts):
    return [CLASSES[int(re.search(r"\d+", text)[0]) // 2] for text in texts]


def by_number(texts):
    """Each row falls to other marks."""
    numbers = [int(re.search(r"\d+", text)[0]) for text in texts]
    return [
        CLASSES[n // 2 - any(chr(97 + (n + step) % 26) in text for step in (0, 1, 9))]
        for n, text in zip(numbers, texts, strict=True)
    ]


def marking(letter):
    class Marking(Strategy):
        name = f"mark-{letter}"

        def propose(self, document, edits, positions):
            starts = [document.spans[position][0] for position in positions]
            made = [Edit(start, start, letter, self.name) for start in starts]
            return [[Proposal((edit,), 1)] if edit.start < 4 else [] for edit in made]

    return Marking


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Two victims, 25 classes whose long names differ only at the end, and 26 strategies."""
    out = tmp_path_factory.mktemp("report") / "wide"
    rows = [(f"今天的新闻编号{number}", CLASSES[number // 2]) for number in range(50)]
    strategies = tuple(marking(chr(97 + number)) for number in range(26))
    settings = AuditSettings(
        recipes=("aegp",), strategies=strategies, constraints=(), rate=1, fail_under=0.9
    )
    audit(rows, [by_digits, by_number], out, settings, train=False)
    return out


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser):
    """Opens a page, and checks afterwards that it made no request and raised no error."""
    page, faults = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))

    def load(path):
        page.goto(path.as_uri())
        return page

    yield load
    page.close()
    assert not faults


def listed(page):
    """The ids of all the rows that the filters let through."""
    while page.is_visible("#more"):
        page.click("#more")
    return page.locator("article").evaluate_all("all => all.map(one => +one.dataset.row)")


def printed(page):
    """The text of each A4 page, without white space. What lies outside the paper is left out."""
    sheets = pypdfium2.PdfDocument(page.pdf(format="A4"))
    return ["".join(sheet.get_textpage().get_text_bounded().split()) for sheet in sheets]


def test_texts_labels_and_commands_stay_text(opened, folder):
    page = opened(folder / "audit/report.html")
    page.fill("#search", "onerror")
    assert page.locator(".original").first.text_content() == SCRIPT
    assert page.evaluate("window.ran") is None
    assert ODD in page.locator(".heat tbody th").all_text_contents()
    assert page.locator(".plot svg").count() == 2
    assert page.text_content("#reproduce pre") == "zhadv audit '<i>.csv' --victim model --out audit"


def test_examples_are_searched_filtered_and_paged(opened, folder):
    page = opened(folder / "audit/report.html")
    assert page.text_content("#count") == "33 of 33 rows"
    assert page.locator("article").count() == 20
    assert sorted(listed(page)) == list(range(33))
    page.select_option("#class", ODD)
    assert sorted(listed(page)) == [0, 1, 2]
    page.select_option("#status", "success")
    page.select_option("#strategy", "pinyin")
    page.locator("article summary").first.click()
    page.wait_for_selector("article details .attempt")
    shown = page.locator(".attempt").count()
    assert 3 < shown == page.locator(".attempt.success:has(rt:text-is('pinyin'))").count()
    page.fill("#search", "公园")
    assert page.text_content("#count") == "0 of 33 rows"


@pytest.mark.parametrize("runs", ["wide", "wide/victim-2/aegp-*.jsonl"])
def test_a_cell_opens_exactly_its_rows(opened, wide, tmp_path, runs):
    """Where no strategy ran alone, several runs stand behind one cell."""
    summary = report(list(wide.parent.glob(runs)), tmp_path / "cells.html")
    page, victim = opened(tmp_path / "cells.html"), summary["victims"][-1]
    alone, expected = victim["strategies"]["alone"], defaultdict(set)
    for path in wide.glob("victim-2/only-*.jsonl" if alone else "victim-2/aegp-*.jsonl"):
        for record in RunFile(path).records():
            for edit in record["edits"] if record["status"] == "success" else ():
                expected[edit["strategy"], record["label"]].add(record["id"])
    found = page.locator(".how").last.locator(".heat a").evaluate_all(CLICK_EACH_CELL)
    assert len(found) == len(expected) > 20
    for strategy, label, figure, rows, names in found:
        assert sorted(rows) == sorted(expected[strategy, label])
        assert int(figure) == round(100 * len(rows) / 2)
        assert all(strategy in each for each in names)


def test_back_and_clear_keep_the_filters_and_the_list_together(opened, folder, wide):
    page = opened(wide / "report.html")

    def state():
        values = (page.input_value(f"#{name}") for name in ("class", "status", "search"))
        return *values, page.is_visible("#chosen"), page.text_content("#count")

    states = [state()]
    assert page.is_disabled("#clear")
    for act in (
        lambda: page.select_option("#class", CLASSES[3]),
        lambda: page.type("#search", "#7"),
        lambda: page.locator(".heat a").first.click(),
        lambda: page.click("#clear"),
    ):
        act()
        states.append(state())
    assert states[0] == states[-1] and len(set(states)) == 4
    assert states[2] == (CLASSES[3], "", "#7", True, "2 of 100 rows")
    for earlier in reversed(states[1:-1]):
        page.go_back()
        assert state() == earlier
    page.click("a[href='#glossary']")
    page.goto((folder / "audit/report.html").as_uri())
    page.go_back()
    assert state() == states[1]
    page.reload()
    assert state() == states[1] and sorted(set(listed(page))) == [6, 7]


def test_an_empty_list_says_why(opened, folder, tmp_path):
    settings = AuditSettings(recipes=("aegp",), strategies=("pinyin",), rows_per_class=3)
    audit(ROWS, keyword, tmp_path, settings, train=False)
    page = opened(tmp_path / "report.html")
    missing = min(set(range(33)) - set(listed(page)))
    page.fill("#search", f"#{missing}")
    reason = f"Row #{missing} was not tested. The audit drew 6 rows by class, of the 33"
    assert page.text_content("#empty").startswith(reason)
    page.fill("#search", "#0")
    assert page.is_hidden("#empty")
    page.select_option("#class", "正常")
    assert "Clear them" in page.text_content("#empty")


def test_edits_are_marked_at_code_points_and_named(opened, folder):
    report(folder / "scored.jsonl", folder / "scored.html", lang="zh")
    record = list(RunFile(folder / "scored.jsonl").records())[2]
    page, edits = opened(folder / "scored.html"), record["edits"]
    for wanted in ("#2", record["adversarial"]):
        page.fill("#search", wanted)
        assert page.text_content("#count") == "1 / 33 条"
    old = [record["text"][edit["start"] : edit["end"]] for edit in edits]
    assert old and page.locator("mark.old").all_text_contents() == old
    assert page.locator("mark.new").all_text_contents() == [e["replacement"] for e in edits]
    names = [Wording("zh", declared_strategies()).strategy(edit["strategy"]) for edit in edits]
    assert page.locator("rt").all_text_contents() == names


def edited_page(folder, tmp_path, text, *edits, label=ODD):
    """The page of one successful record with these (start, end, replacement) edits."""
    record = next(RunFile(folder / "scored.jsonl").records())
    made = [Edit(*edit, "invisible") for edit in edits]
    record |= {"text": text, "adversarial": apply_edits(text, made), "label": label}
    record |= {"edits": [edit._asdict() for edit in made]}
    record["before"]["label"] = label
    (tmp_path / "one.jsonl").write_text(json.dumps(record), encoding="utf-8")
    report(tmp_path / "one.jsonl", tmp_path / "one.html")
    return tmp_path / "one.html"


def test_a_long_text_shows_its_edits_at_once_and_prints_whole(opened, folder, tmp_path):
    text = "".join(f"第{number}间房很干净，" for number in range(400))
    page = opened(edited_page(folder, tmp_path, text, (1500, 1501, "甲"), (3000, 3001, "乙")))
    assert page.locator("mark").count() == 8
    for width in (360, 1100):
        page.set_viewport_size({"width": width, "height": 640})
        page.locator("article").evaluate("article => article.scrollIntoView()")
        for mark in page.locator("mark").all():
            assert mark.evaluate(IS_ON_SCREEN)
    on_paper = re.findall(r"\d+", "".join(printed(page)))
    assert all(str(number) in on_paper for number in range(400))
    page.fill("#search", "第250间")
    assert "第250间" in page.inner_text(".original")
    page.click("#clear")
    page.locator(".unfold").first.click()
    assert page.inner_text(".original") == text


def test_a_text_full_of_edits_starts_with_them(opened, folder, tmp_path):
    edits = [(start, start + 1, "甲") for start in range(0, 3000, 10)]
    page = opened(edited_page(folder, tmp_path, "房间很干净" * 600, *edits))
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator("article").evaluate("article => article.scrollIntoView()")
    assert page.locator(".edits mark.new").last.evaluate(IS_ON_SCREEN)
    assert page.text_content(".edits").endswith("房→甲and 288 more below")


def test_invisible_characters_are_shown_and_cannot_act(opened, folder, tmp_path):
    text, family = "请\u202e转\u200b账到这里", "👨\u200d👩\u200d👧❤\ufe0f\u200d🔥"
    edits = (5, 5, "\u2060"), (6, 6, "\u0301"), (7, 7, " ")
    page = opened(edited_page(folder, tmp_path, text + family, *edits, label="诈\u200b骗"))
    shown = page.locator(".disguised .unseen").evaluate_all(
        "all => all.map(one => one.offsetWidth && one.dataset.shown)"
    )
    assert shown == ["U+202E", "U+200B", "U+2060", "U+0301", "␣"]
    assert page.text_content(".original") == text + family
    left, right = (page.locator("mark.new").nth(n).bounding_box()["x"] for n in (0, 2))
    assert left < right
    for place in (".lead", ".heat tbody th", ".about"):
        assert "诈⟨U+200B⟩骗" in page.text_content(place)


def test_the_page_fits_the_screen(opened, folder, wide):
    report([folder / "audit", *folder.glob("*.jsonl")], folder / "all.html")
    for path in (folder / "all.html", wide / "report.html"):
        page = opened(path)
        for width in (360, 800, 1100):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_class_keeps_its_whole_name_in_view_on_a_phone(opened, wide):
    page = opened(wide / "report.html")
    page.set_viewport_size({"width": 360, "height": 640})
    table = page.locator(".heat").first
    assert sorted(table.locator("tbody th").all_inner_texts()) == CLASSES
    assert table.evaluate(
        "table => (table.parentNode.scrollBy(9999, 0), table.parentNode.scrollLeft)"
    )
    row = table.locator("tbody tr").last
    table.evaluate("table => scrollBy(0, table.getBoundingClientRect().top)")
    row.evaluate("row => row.scrollIntoView({block: 'nearest'})")
    for part in (row.locator("th span"), row.locator("td").last, table.locator("thead span").last):
        assert part.evaluate(IS_ON_SCREEN)
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a4_holds_every_class_and_every_column(opened, wide, tmp_path, lang):
    summary = report(sorted(wide.glob("victim-2/*.jsonl")), tmp_path / "a4.html", lang=lang)
    page, say = opened(tmp_path / "a4.html"), Wording(lang)
    (victim,) = summary["victims"]
    assert page.locator(".figures tr:visible td.worse").count() == len(CLASSES)
    assert page.locator(".heat").count() == 2
    paper = unicodedata.normalize("NFKC", "".join(printed(page)))
    for label in CLASSES:
        figures = (round(100 * each[label]) for each in victim["strategies"]["broken"].values())
        cells = re.findall(f"{label}((?:100|50|0){{13}})", paper)
        assert len(cells) == 2 and sorted("".join(cells)) == sorted("".join(map(str, figures)))
        for key in ("recall_of", "class"):
            assert say(key, label=label).replace(" ", "") in paper
    # Chromium shrinks a page that is too wide for the paper, so the text alone would not show it.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WIDTH


def test_a_comparison_opens_with_its_answer(opened, wide):
    page = opened(wide / "report.html")
    assert page.locator("main h2").first.text_content() == (
        "“object:by_number” is worse than “object:by_digits”."
    )


@pytest.mark.parametrize(
    ("attacked", "clean", "other", "gated", "incomplete", "outcome"),
    [
        (1, 0, 0, None, [], "better"),
        (-1, 0, 0, None, [], "worse"),
        (-1, 1, 0, None, [], "mixed"),
        (0, -1, 0, None, [], "worse"),
        (1, -1, 0, None, [], "mixed"),
        (0, 0, 0, None, [], "unclear"),
        (1, 0, 0, None, ["errors"], "unknown"),
        (1, 0, 0, ["ham"], [], "unclear"),
        # A filter that blocks everything gains on the gated class.
        (1, 0, -1, ["spam"], [], "mixed"),
        (-1, 0, 1, ["spam"], [], "mixed"),
    ],
)
def test_only_a_clear_difference_decides(attacked, clean, other, gated, incomplete, outcome):
    def both(*signs):
        found = ({"value": s / 5 + 0.05, "interval": [s / 5 - 0.1, s / 5 + 0.1]} for s in signs)
        return dict(zip(("clean", "attacked"), found, strict=True))

    victim = {"victim": "m", "defence": None, "gated": gated, "incomplete": incomplete}
    victim["failed"] = []
    classes = {"spam": both(0, attacked), "ham": both(other, other)}
    change = {"first": 0, "second": 1, "accuracy": both(clean, attacked), "classes": classes}
    for lang in ("en", "zh"):
        judgement = compare({"victims": [victim, victim]}, change, Wording(lang))
        assert judgement.outcome == outcome and "m [2]" in judgement.sentences[0]


def test_the_chinese_page_has_no_english_but_names_and_messages(opened, tmp_path):
    def 模型(texts):
        if any("第3天" in text for text in texts):
            raise ValueError("boom")
        return ["诈骗" if "转账" in text else "正常" for text in texts]

    模型.__qualname__ = "模型"
    rows = [("请马上转账", "诈骗"), ("请汇款", "诈骗"), *ROWS[3:8]]
    settings = AuditSettings(query_budget=5, survivor_budget=5, only_label="诈骗")
    audit(rows, 模型, tmp_path, settings, train=False, lang="zh")
    page = opened(tmp_path / "report.html")
    for place in ("[data-step=errors]", ".attempt.error"):
        assert "模型自身的代码抛出了异常" in page.text_content(place)
        assert "ValueError: boom" in page.text_content(f"{place} samp")
    assert "对原文就已判错" in page.text_content(".attempt.skipped")
    text = page.evaluate(
        """() => {
          const left = "pre, code, samp, script, noscript, mark, .strategies dd, header";
          document.querySelectorAll(left).forEach((one) => one.remove());
          return document.body.textContent;
        }"""
    )
    words = set(re.findall("[A-Za-z]{2,}", re.sub("--[a-z-]+", "", text)))
    assert words <= {"object", "Python", "API", "HTML", "meta", "json"}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_name_is_explained_and_a_plugin_s_too(opened, tmp_path, lang, monkeypatch):
    say = Wording(lang, declared_strategies())
    for name in RECIPES:
        assert say.declared(find_recipe(name), "description")
        assert lang == "en" or say.recipe(name) != name
    assert {*get_args(StopReason)} - {*say.table["stop_reasons"]} <= {
        *("flipped", "victim_error", "broken_rule", "rejected")
    }
    own = replace(
        find_recipe("aegp"),
        **{"english_name": "My own", "english_description": "It is mine."},
        **{"chinese_name": "自制", "chinese_description": "这是自制的。"},
    )
    added = [*registry().components, Component("recipe", "own", "plugin", "", own)]
    monkeypatch.setattr(registry(), "components", added)
    settings = AuditSettings(recipes=("own", "query"), strategies=("pinyin", "split"))
    audit(ROWS[:5], keyword, tmp_path, settings, train=False, lang=lang)
    page = opened(tmp_path / "report.html")
    glossary = page.text_content("#glossary")
    assert say.declared(own, "name") in page.locator(".legend li").all_text_contents()
    for expected in (
        *(say.declared(recipe, "description") for recipe in (own, find_recipe("query"))),
        say.strategy("split"),
        say.table["outcomes"]["skipped"],
    ):
        assert expected in glossary
    monkeypatch.undo()
    report(tmp_path, tmp_path / "later.html", lang=lang)
    assert say("undescribed") in opened(tmp_path / "later.html").text_content("#glossary")


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("The victim raised KeyError: 'answered 500'", "raised"),
        ("http://host/ answered 401.", "denied"),
        ("http://host/ answered 503: busy", "status"),
        ("http://host/ gave no whole reply within 30 s.", "unreachable"),
        ("The victim answered 404, where scores are due.", "unreadable"),
        ("The victim answered 'x', which is none of a, b.", "unknown_label"),
        (str(no_label("qwen3", "the content filter answered 500")), "no_label"),
        (str(no_label("qwen3", "It failed with", cut_off=True)), "cut_off"),
        ("http://host/ answered 400: no credit (A harmless text failed too.)", "bad_request"),
        ("http://host/ gave 1 answers for 2 texts.", "wrong_count"),
        ("http://host/ sent no chat completion.", "unreadable"),
        ("http://host/ sent a reply that is not JSON: <html>", "unreadable"),
        ("The victim's gradients raised KeyError: 0", "raised"),
        ("Something of a plugin's own", "other"),
    ],
)
def test_errors_are_told_apart(message, kind):
    assert Wording("zh").error(message) == Wording("zh").table["errors_explained"][kind]


def test_what_the_first_release_stored_is_drawn(opened, tmp_path):
    stored = Path(__file__).parent / "stored"
    shutil.unpack_archive(stored / "folders-1.zip", tmp_path)
    report([tmp_path / "audit-1", stored / "linear-1.jsonl"], tmp_path / "old.html")
    page = opened(tmp_path / "old.html")
    assert page.locator(".verdict").count() == 2 and page.is_visible("[data-step=renew]")
    page.locator(".heat a").first.click()
    assert listed(page)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_cut_off_baseline_pairs_and_review_are_shown(opened, tmp_path, lang):
    pairs, sheet, out = tmp_path / "pairs.csv", tmp_path / "review.csv", tmp_path / "new"
    pairs.write_text("text,disguised,label\n请转账,请<b>转\u200b帐,fraud\n", encoding="utf-8")
    shared = {"only_label": "fraud", "fpr": 0.05, "pairs": str(pairs)}
    audited(sturdy, tmp_path / "old", **shared)
    audited(brittle, out, tmp_path / "old", lang=lang, **shared)
    write_review(out, sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row | {"meaning_changed": "x" * ("老板" in row["text"])} for row in csv.DictReader(file)
        ]
    write_records(sheet, rows)
    (victim,) = read_review(out, sheet)["victims"]
    page, say = opened(out / "report.html"), Wording(lang)
    assert page.locator(".gates li").all_text_contents() == gate_lines(victim, say)
    worse = [change for change in victim["baseline"]["changes"] if change["worse"]]
    assert page.locator(".baseline tr.worse:visible").count() == len(worse) > 0
    assert page.locator(".pairs td").all_inner_texts()[:2] == ["1", "100.0%"]
    assert page.text_content(".missed .disguised") == "请<b>转⟨U+200B⟩帐"
    page.select_option("#status", "rejected")
    assert len(listed(page)) == victim["review"]["reopened"] == 5
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_runs_are_summed_up_only_with_their_like(folder):
    runs = [folder / f"{name}.jsonl" for name in ("scored", "other", "few", "blind", "scored")]
    summary = report(runs, folder / "mixed.html")
    assert [victim["rows"] for victim in summary["victims"]] == [33, 33, 5, 0]
    assert summary["victims"][3]["verdict"] == "no_victim"
    assert [(each["first"], each["second"]) for each in summary["comparisons"]] == [(0, 1)]
    own = RunFile(runs[0]).meta["summary"]
    assert summary["victims"][0]["accuracy"]["attacked"]["value"] == pytest.approx(
        own["accuracy_after"]
    )


def test_a_part_of_an_audit_passes_no_gate(tmp_path):
    settings = AuditSettings(recipes=("aegp",), strategies=("pinyin",), fail_under=0)
    assert audit(ROWS, keyword, tmp_path, settings, train=False)["passed"] is True
    assert report(tmp_path / "victim-1/aegp-0.05.jsonl", tmp_path / "a.html")["passed"] is None


def test_a_run_without_metadata_is_reported(folder, tmp_path):
    moved = Path(shutil.copy(folder / "scored.jsonl", tmp_path))
    (victim,) = report(moved, tmp_path / "report.html")["victims"]
    assert (victim["rows"], victim["rate"], victim["weakest"]["label"]) == (33, None, ODD)


def test_a_formula_stays_text_in_exports(run, folder):
    for name in ("rows.csv", "rows.xlsx"):
        run("report", folder / "scored.jsonl", "--out", folder / name)
    with (folder / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[1]["text"]) == (33, "'=1+1转账")
    cells = [cell for row in openpyxl.load_workbook(folder / "rows.xlsx").active for cell in row]
    assert "=1+1转账" in [cell.value for cell in cells]
    assert all(cell.data_type != "f" for cell in cells)


def test_bad_input_writes_nothing(run, folder, tmp_path):
    out, cut = tmp_path / "report.html", tmp_path / "cut.jsonl"
    cut.write_bytes((folder / "scored.jsonl").read_bytes()[:-20])
    assert "line 33" in run("report", cut, "--out", out, code=2).stderr
    assert "not an audit" in run("report", tmp_path, "--out", out, code=2).stderr
    assert ".xlsx" in run("report", cut, "--out", cut, code=2).stderr
    assert not out.exists()


def test_both_languages_say_the_same_things():
    def blanks(table):
        return {
            key: set(re.findall(r"{\w+", text)) if isinstance(text, str) else blanks(text)
            for key, text in table.items()
        }

    assert blanks(Wording("en").table) == blanks(Wording("zh").table)
