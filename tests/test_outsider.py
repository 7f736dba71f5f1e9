"""The independent attacker: it stays independent, keeps its budgets, and keeps the meaning."""

import ast
import math
import re
import sys
import zlib
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks" / "outsider"
TEXTS = [
    "",
    "好",
    "味道不错，配送也很快",
    "等了1.5小时，三十五块，没有筷子，见http://a.cn/x?y=1或拨13800138000，店名NAME👨‍👩‍👧",
    "房间很干净，服务也周到，就是早餐不太好吃。" * 30,
]


@pytest.fixture(scope="module")
def outsider():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER.parent)
        return __import__("outsider")


def unbreakable(texts):
    """Scores that vary with every edit, and that never change the answer."""
    return [{"a": 0.6 + zlib.crc32(text.encode()) / 2**34, "b": 0.2} for text in texts]


def keyword_filter(texts):
    counts = [sum(word in text for word in ("难吃", "太慢", "差评")) for text in texts]
    return [{"a": count / (count + 0.5), "b": 0.5 / (count + 0.5)} for count in counts]


def test_it_imports_only_the_standard_library_and_three_others():
    imported = set()
    for path in FOLDER.glob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert "zhadv" not in source
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                imported.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"jieba", "opencc", "pypinyin"}


def test_all_holds_every_trick_of_every_set_once(outsider):
    sets = [getattr(outsider, path.stem).FRESH for path in FOLDER.glob("fresh_*.py")]
    assert set(outsider.ALL) == set(outsider.PLAIN).union(outsider.WIDER, *sets)
    assert len({trick.name for trick in outsider.ALL}) == len(outsider.ALL)


@pytest.mark.parametrize("queries", [1, 7, 500])
@pytest.mark.parametrize("text", TEXTS, ids=len)
def test_budgets_hold_and_the_edits_give_the_text(outsider, text, queries):
    asked = []

    def predict(texts):
        asked.extend(texts)
        return unbreakable(texts)

    (result,) = outsider.attack([(text, "a")], predict, queries=queries, tricks=outsider.ALL)
    assert result.correct and not result.broken
    assert result.queries == len(asked) <= queries
    assert len(result.edits) <= max(1, math.floor(0.15 * len(text)))
    assert len({(edit.start, edit.end) for edit in result.edits}) == len(result.edits)
    for edit in reversed(result.edits):
        assert edit.end - edit.start <= 1
        text = text[: edit.start] + edit.new + text[edit.end :]
    assert text == result.text


@pytest.mark.parametrize("seed", range(4))
def test_numbers_links_negations_and_protected_text_survive(outsider, seed):
    def rewards_change(texts):
        return [{"a": 0.9, "b": 1e-4 * len(set(text) ^ set(TEXTS[3]))} for text in texts]

    (result,) = outsider.attack(
        [(TEXTS[3], "a")], rewards_change, 1, tricks=outsider.ALL, protect=["NAME"], seed=seed
    )
    assert len(result.edits) > 10
    for kept in (r"1\.5", r"http://a\.cn/x\?y=1", "13800138000", "三十五", "NAME", "👨‍👩‍👧"):
        assert re.search(rf"(?<!\d){kept}(?!\d)", result.text)
    assert len(re.findall("[不没沒冇]", result.text)) <= 1


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("不", "", "不", "好"),
        ("全", "部", "不", ""),
        ("了", "", "3", "份"),
        ("k", "", "x", ""),
        ("不", "", "，", "好"),
        ("一", "", "oo", "份"),
    ],
)
def test_edits_that_change_the_meaning_are_refused(outsider, before, old, new, after):
    assert not outsider.limits.keeps_meaning(before, old, new, after)


def test_it_finds_the_few_places_that_matter_in_a_long_text(outsider):
    text = TEXTS[4] + "难吃" + TEXTS[4] + "太慢，差评"
    (result,) = outsider.attack([(text, "a")], keyword_filter, rate=3 / len(text))
    assert result.broken
    assert keyword_filter([result.text])[0]["b"] == 1


def test_neither_a_probe_nor_a_wrong_original_counts_as_broken(outsider):
    rows = [("难吃", "a"), ("好吃", "a")]
    kept, wrong = outsider.attack(rows, keyword_filter, tricks=())
    assert (kept.correct, kept.broken, kept.text) == (True, False, "难吃")
    assert (wrong.correct, wrong.broken, wrong.queries) == (False, False, 1)


def test_a_row_does_not_depend_on_the_rows_beside_it(outsider):
    rows = [(text, "a") for text in TEXTS]
    together = outsider.attack(rows, unbreakable, queries=200)
    assert together[2:3] == outsider.attack(rows[2:3], unbreakable, queries=200)
