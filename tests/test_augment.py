import csv
import json
import re
import tracemalloc
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given, strategies as st

import zhadv
from zhadv import AttackSettings
from zhadv.core.text import Document
from zhadv.defence.augmenting import augmenter as augmenter_module
from zhadv.defence.augmenting.text_batch import TextBatch
from zhadv.engine.task import Attack


def test_variants_are_distinct_and_repeat_with_the_seed(example):
    texts = [text for text, _ in example[:100]]
    first, again, other = (
        zhadv.augment(texts, AttackSettings(seed=s), variants=6) for s in (1, 1, 2)
    )
    assert first == again != other
    for text, variants in zip(texts, first, strict=True):
        assert len({text, *variants}) == 7


def test_batches_change_no_variant(example, monkeypatch):
    texts = [text for text, _ in example[:40]]
    whole = zhadv.augment(texts)
    monkeypatch.setattr(augmenter_module, "CHARACTERS_AT_ONCE", 200)
    assert zhadv.augment(texts) == whole


@given(
    texts=st.lists(st.text("好吃银行讨厌买不没ab1 \n，😀𠮷", max_size=30), min_size=1, max_size=4),
    rate=st.floats(0.05, 1),
)
def test_the_rate_and_the_guards_hold(texts, rate):
    settings = AttackSettings(unit="char", rate=rate, strategies=("homophone", "swap", "radical"))
    for text, variants in zip(texts, zhadv.augment(texts, settings), strict=True):
        for variant in variants:
            changed = [old for old, new in zip(text, variant, strict=True) if old != new]
            assert len(changed) <= max(1, rate * len(text) + 1e-9)
            assert not set(changed) & set("1 \n，😀")
            assert "卖" not in variant
            if "好不好" not in text:  # a question, and no negation
                assert variant.count("不") == text.count("不")


@pytest.mark.parametrize("unit", ["word", "char"])
def test_protected_spans_stay_and_the_rest_is_kept(unit):
    text = "请登录www.example.com或致电13800000000领取会员大礼包"
    settings = AttackSettings(unit=unit, rate=0.3, protect=("会员",))
    (variants,) = zhadv.augment([text], settings, variants=50)
    for variant in variants:
        assert re.search("www.example.com.*13800000000.*会员", variant)
        assert SequenceMatcher(None, text, variant).ratio() > 0.5


def test_homophones_follow_the_context():
    (variants,) = zhadv.augment(["银行"], AttackSettings(strategies=("homophone",)), variants=99)
    assert "银航" in variants
    assert "银型" not in variants


@pytest.mark.parametrize("text", ["去银行的人行道", "慢慢地走到目的地", "很长的路让他长大", "銀行"])
def test_variants_are_those_that_an_attack_could_make(text):
    settings = AttackSettings(unit="char", rate=0.01, strategies=("pinyin",), scorer="random")
    (variants,) = zhadv.augment([text], settings, variants=50)
    attacked = {record["adversarial"] for record in zhadv.attack([text] * 150, settings).records()}
    assert set(variants) == attacked


def test_a_kept_augmenter_draws_afresh_with_each_seed(example):
    texts, augmenter = [text for text, _ in example[:20]], zhadv.open_augmenter()
    assert augmenter.variants(texts, seed=1) != augmenter.variants(texts) == zhadv.augment(texts)
    assert augmenter.variants(texts[5:], first_id=5) == augmenter.variants(texts)[5:]


@given(texts=st.lists(st.text("银行好吃的地a1.%-，。 \r\n😀", max_size=20), min_size=1, max_size=4))
def test_a_batch_has_the_words_and_budgets_of_its_texts(texts):
    attack = Attack(AttackSettings(unit="word", rate=0.5), None, None, [], [])
    batch = TextBatch(texts, attack)
    for text, start, budget in zip(texts, batch.starts, batch.budgets, strict=True):
        document = Document(text, "word")
        assert budget == max(1, len(document.words) // 2)
        for at in (at for at, char in enumerate(text) if char.isalnum()):
            lazy = TextBatch(texts, replace(attack, settings=AttackSettings(unit="char")))
            ((word, _),) = lazy.words_at(np.array([start + at]))
            assert word == document.words[document.word_at[at]]


def test_one_huge_word_takes_memory_in_step_with_its_length():
    augmenter = zhadv.open_augmenter(AttackSettings(unit="char"))
    tracemalloc.start()
    (variants,) = augmenter.variants(["abcdefghij" * 1000], 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(variants) == 2
    assert peak < 30e6


def test_anchored_patterns_protect_every_row():
    settings = AttackSettings(unit="char", rate=1, protect=("^会员",))
    for variants in zhadv.augment(["会员大礼包", "会员专享"], settings, variants=20):
        assert all(variant.startswith("会员") for variant in variants)


def test_other_columns_and_rows_with_nothing_to_edit_are_kept(run, tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "out.csv"
    data.write_text("编号,内容,标签\n7,送餐很快味道好,好评\n8,😀,好评\n", "gb18030")
    run("augment", data, "-n", 2, "--out", out)
    header, *rows = csv.reader(out.read_text("utf-8-sig").splitlines())
    assert header == ["编号", "内容", "标签"]
    assert [(row[0], row[2]) for row in rows] == [("7", "好评")] * 2 + [("8", "好评")]
    assert rows[2][1] == "😀"
    run("augment", data, "--out", data, code=2)


def test_unlabelled_text_goes_to_standard_output(run, tmp_path):
    (tmp_path / "texts.txt").write_text("送餐很快味道好\n", "utf-8")
    lines = run("augment", tmp_path / "texts.txt", "--keep-original").stdout.splitlines()
    assert len(lines) == 4
    assert "送餐很快味道好" in json.loads(lines[0]).values()
