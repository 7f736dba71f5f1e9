"""No restorer, however eager, changes a negation, a number, a protected span or a listed word."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings, strategies as st

import zhadv
from zhadv.core.protected import protected_spans
from zhadv.defence.hardening import RESTORE_BIAS
from zhadv.runtime.safety import NEGATORS

LISTED = ["威信", "袋款", "伱", "vx", "學", "环竟"]
WORDS = [
    *"我你好很吃的钱有用是时前年每天买个了一起子问题讨厌伱",
    "讠寸",
    "喜欢",
    "服务",
    "hao",
    "chi",
    "🐴",
]
MARKS = [*"，。！？、 ~*-#", "。。。", "\u200b"]
NUMBERS = [*"一二三十百万两半378", "12", "3.5", "20%", "10⁵"]
NEGATIONS = [*"不没冇甭唔别无未", "没有"]


def texts_of(*pieces):
    choices = st.one_of(
        st.sampled_from(WORDS), st.sampled_from(MARKS), *map(st.sampled_from, pieces)
    )
    return st.lists(st.lists(choices, max_size=14).map("".join), min_size=20, max_size=20)


@pytest.fixture(scope="module", params=["default", "eager", "stored"])
def restorer(request, example, tmp_path_factory):
    if request.param == "stored":
        import shutil

        folder = tmp_path_factory.mktemp("stored")
        shutil.unpack_archive(Path(__file__).with_name("stored") / "folders-1.zip", folder)
        return zhadv.Restorer.load(folder / "hardened-1/restore")
    if request.param == "default":
        return zhadv.open_restorer()
    restorer = zhadv.open_restorer(example[:200], words=["时间", "部门", "毒品", "死", "有钱"])
    restorer.restore_bias = RESTORE_BIAS
    return restorer


@pytest.fixture(scope="module")
def guarded():
    restorer = zhadv.open_restorer(words=LISTED, protect=["^伱好", "【.*?】"])
    restorer.restore_bias = RESTORE_BIAS
    return restorer


def touched(restorer, texts):
    """Each text, with the offsets that its edits replace."""
    for text, edits in zip(texts, restorer.restore(texts), strict=True):
        yield text, {at for edit in edits for at in range(edit.start, edit.end)}


few = settings(max_examples=15, phases=[Phase.generate])


@few
@given(texts_of(NEGATIONS))
def test_a_negation_stays_with_the_pauses_beside_it(restorer, texts):
    for text, offsets in touched(restorer, texts):
        for found in re.finditer(f"[，。！？、]*[{''.join(NEGATORS)}][，。！？、]*", text):
            assert offsets.isdisjoint(range(*found.span())), text


@few
@given(texts_of(NUMBERS))
def test_a_number_keeps_its_value(restorer, texts):
    """Only a lone digit that counts nothing can be a disguise."""
    amounts = "[一二三十百万两半]|[0-9][0-9.%⁵]+|(?<![a-z])[0-9](?=[个年天])"
    for text, offsets in touched(restorer, texts):
        for found in re.finditer(amounts, re.sub("(?<=[a-z])[0-5]", "a", text)):
            assert offsets.isdisjoint(range(*found.span())), text
        for found in re.finditer(
            "(?<=[0-9一二三十百万两])[，。、 ~*-]+(?=[0-9一二三十百万两])", text
        ):
            assert offsets.isdisjoint(range(*found.span())), text


@few
@given(texts_of(["wang12345", "13800000000", "http://a.cn/ni", "nihao@a.cn", "xiaomei520"]))
def test_a_protected_span_is_not_touched(restorer, texts):
    for text, offsets in touched(restorer, texts):
        assert all(offsets.isdisjoint(range(*span)) for span in protected_spans(text)), text


@few
@given(texts_of(LISTED, ["【", "】", "伱好"]))
def test_listed_words_and_the_users_patterns_are_not_touched(guarded, texts):
    for text, offsets in touched(guarded, texts):
        plain = "威信|袋款|伱|(?<![a-z])vx(?![a-z])|學|环竟"
        for found in (*re.finditer(plain, text), *re.finditer("^伱好|【.*?】", text)):
            assert offsets.isdisjoint(range(*found.span())), text


@pytest.mark.parametrize(
    "text",
    [
        *("不，好吃", "不 好吃", "好，不好", "我冇钱", "甭管", "唔好食"),
        *("前3年", "每2天", "三、四个", "周二~周六", "①5元", "半小时", "生化危机5也好", "换成m码"),
    ],
)
def test_the_meaning_stays(restorer, text):
    def gist(text):
        return re.findall(f"[{''.join(NEGATORS)}0-9①二三四六半m~，、 ]", text)

    assert gist(restorer(text)) == gist(text)


def test_an_eager_restorer_puts_no_negation_or_number_into_plain_text(guarded):
    texts = ["这块布好看", "木头有用", "这部好看", "梅花有香味", "他以前是老师", "三是要快"]
    assert not re.search("[不没一十]", "".join(guarded.transform(texts)))


def test_cantonese_only_has_its_script_converted():
    [edits] = zhadv.open_restorer().restore(["呢碟雞飯啲餸燶咗，我哋試咗一啖就放喺枱度"])
    assert {edit.strategy for edit in edits} == {"traditional"}


def test_the_guards_know_every_negator_of_the_dictionary():
    from zhadv.plugins.dictionary import open_dictionary

    assert open_dictionary().negators <= NEGATORS


def test_the_known_cases():
    with (Path(__file__).with_name("cases") / "restore.csv").open(encoding="utf-8") as file:
        expected = {row["text"]: row["expected"] for row in csv.DictReader(file)}
    restored = zhadv.open_restorer().transform(expected)
    assert dict(zip(expected, restored, strict=True)) == expected
