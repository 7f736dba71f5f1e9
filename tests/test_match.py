"""Finding a block list's words in disguise."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st

import zhadv
from zhadv.data.word_list import read_words
from zhadv.plugins.dictionary import open_dictionary
from zhadv.runtime.matcher import Match, Matcher
from zhadv.runtime.trie import Trie

WORDS = ["贷款", "微信", "赌博", "六合彩", "发票", "fuck", "QQ群", "槍支", "🐶粮", "哈" * 16]
# Each of these is folded, cut or skipped in a way of its own.
PIECES = [
    *"贷款袋貸微信六合彩哈不的aAfuck1⑩ｑ*，\n \u200b\u0301\ud800𠮷🐶",
    "dai",
    "❤️",
    "\\/",
    "贝者",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)


@pytest.fixture(scope="module")
def matcher():
    return zhadv.open_matcher(WORDS)


@pytest.fixture(scope="module")
def with_list(matcher):
    """Another matcher, without reading the caches again."""
    make, (parts, distant, *_) = matcher.__reduce__()
    return lambda *arguments, **options: make(parts, distant, *arguments, **options)


def found(matcher, text):
    return [(each.word, each.written) for each in matcher(text)]


@pytest.mark.parametrize(
    ("word", "forms"),
    [
        (
            "贷款",
            ["貸款", "袋款", "dai款", "dài kuǎn", "ㄉㄞˋ款", "贷*款", "贷 款", "贷7款", "款贷"],
        ),
        ("贷款", ["贷\u200b款", "贷❤️款", "袋*kuan", "贷啊款", "贷<br>款"]),
        ("微信", ["薇信", "徽信", "V信", "\\/信", "wx", "vx"]),
        ("微信", ["WEIXIN", "WeiXin", "微(xin", "w.e.i xin", "wei1xin4", "微xiiiin", "w3i信"]),
        ("赌博", ["贝者博", "堵搏", "d博", "du bo"]),
        ("发票", ["f@票", "fa p-iao"]),
        ("六合彩", ["六-合-彩", "六合合彩", "陆合采", "⑥合彩"]),
        ("fuck", ["FUCK", "ｆｕｃｋ", "f.u.c.k", "f u c k", "fvck", "fuuuck"]),
        ("QQ群", ["qq群", "ＱＱ裙"]),
        ("槍支", ["枪支", "qiang支"]),
        ("🐶粮", ["🐶糧"]),
    ],
)
def test_each_kind_of_disguise_is_found_with_its_span(matcher, word, forms):
    assert {form: found(matcher, f"想要{form}吗") for form in forms} == {
        form: [(word, form)] for form in forms
    }


@pytest.mark.parametrize(
    "text",
    [
        "他在村里很有威信",
        "公司的带宽很大",
        "稍微，信不信由你",
        "🐱粮",
        "Fuckerberg",
        "",
        "a dub of it",
    ],
)
def test_context_clears_what_only_resembles_a_word(matcher, text):
    assert matcher(text) == []


def test_few_clean_rows_are_newly_hit(matcher, example):
    hits = [m for found in matcher.find([text for text, _ in example]) for m in found]
    assert sum(each.score < 0.99 for each in hits) <= len(example) // 200


@given(st.lists(words, min_size=1, max_size=4), st.lists(texts, max_size=6))
def test_no_exact_match_is_ever_missed(with_list, listed, some):
    for text, matches in zip(some, with_list(listed).find(some), strict=True):
        exact = {(w, at) for w in listed for at in range(len(text)) if text.startswith(w, at)}
        assert {(each.word, each.start) for each in matches if each.score == 1} == exact


@given(st.lists(texts, max_size=6))
def test_spans_lie_in_the_original_whatever_else_is_in_the_batch(matcher, some):
    for text, matches in zip(some, matcher.find(some), strict=True):
        assert matches == matcher(text)
        assert [each[1:3] for each in matches] == sorted(each[1:3] for each in matches)
        assert len({each[:3] for each in matches}) == len(matches)
        for word, start, end, written, score in matches:
            assert text[start:end] == written != "" and word in WORDS and 0.5 <= score <= 1


@given(texts, st.sampled_from(["袋*款", "貸\u200b款", "贷ｋｕａｎ", "贷❤️款"]))
def test_a_span_is_right_after_text_that_folds_to_another_length(matcher, before, form):
    start = len(before) + 3
    spans = [each[:4] for each in matcher(f"{before}。办理{form}吧")]
    assert ("贷款", start, start + len(form), form) in spans


@given(st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=4)), st.lists(st.integers(1, 3)))
def test_the_trie_finds_every_occurrence(listed, text):
    symbols, lengths = [s for word in listed for s in word], [*map(len, listed)]
    trie = Trie(np.array(symbols, int), np.array(lengths, int))
    got = [row for some in trie.find(np.array([*text, 0])) for row in zip(*some, strict=True)]
    assert sorted(got) == [
        (index, at, at + len(word))
        for index, word in enumerate(listed)
        for at in range(len(text))
        if text[at : at + len(word)] == word
    ]


def test_the_threshold_sets_how_eager_it_is(with_list):
    text = "贷款，貸款，办理袋款，带宽很大"
    counts = [len(with_list(WORDS, threshold=t)(text)) for t in (1, 0.99, 0.5, 0.02)]
    assert counts == [1, 2, 3, 4]
    for bad in (0, 1.5, float("nan")):
        with pytest.raises(zhadv.ZhadvError, match="threshold"):
            zhadv.open_matcher(WORDS, threshold=bad)


def test_nothing_inside_an_allowed_phrase_is_reported(with_list):
    allowing = with_list(["贷款", "av"], ["助学贷款", "java", "口袋款"])
    assert allowing.find(["助学贷款", "助學貸款", "JAVA java", "新出的口袋款"]) == [[]] * 4
    assert allowing("助学贷款和贷款") == [Match("贷款", 5, 7, "贷款", 1.0)]


def test_clean_text_teaches_what_is_ordinary_and_pairs_teach_slang(with_list):
    clean, slang, listed = "这是夏天的袋款上衣", "快跑，条子来了", ["贷款", "警察"]
    assert [bool(each) for each in with_list(listed).find([clean, slang])] == [True, False]
    train = [f"{a}的袋款{b}" for a in ("新到", "春天", "店里") for b in ("上衣", "外套", "裙子")]
    misaligned = [("警察", "，"), ("贷款", "款")]
    taught = zhadv.open_matcher(listed, train=train * 5, pairs=[("警察", "条子"), *misaligned])
    assert taught("好的，这款不错") == []
    assert [found(taught, clean), found(taught, slang)] == [[], [("警察", "条子")]]


def test_a_long_list_still_finds_plain_disguises_and_spares_clean_text(with_list, example):
    lexicon = [word for word, _, _ in open_dictionary().words() if len(word) > 1]
    long = with_list([*lexicon[::7][:50_000], *WORDS])
    for form, word in (("赌*博", "赌博"), ("dai款", "贷款"), ("六盒彩", "六合彩")):
        assert (word, form) in found(long, f"想要{form}吗")
    rows = long.find([text for text, _ in example])
    assert sum(any(m.score < 0.99 for m in row) for row in rows) < len(rows) / 20


def test_the_ways_to_read_a_repetitive_text_do_not_explode(matcher):
    assert {each.word for each in matcher("哈*哈哈 " * 100)} == {"哈" * 16}


def test_long_entries_are_matched_only_plainly_and_bad_input_is_named(with_list, matcher):
    assert len(with_list(["贷" * 500])("貸" * 1000)) == 2
    with pytest.raises(zhadv.ZhadvError, match="501 characters"):
        with_list(["贷" * 501])
    with pytest.raises(TypeError, match=r"texts\[1\] must be a string"):
        matcher.find(["好", None])


@pytest.mark.parametrize(
    ("name", "content", "warns"),
    [
        ("a.txt", "贷款\t3\n\n 微信 \n贷款", False),
        ("a.csv", '"贷款"\n"微信"', False),
        ("a.csv", "贷款,\n微信,", False),
        ("a.csv", "贷款,金融\n微信,引流", False),
        ("a.csv", "编号,敏感词\n1,贷款\n2,微信", False),
        ("a.txt", "贷款,微信", True),
    ],
)
def test_a_list_is_read_from_lines_or_from_a_table(name, content, warns, tmp_path, caplog):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_words(tmp_path / name) == ([content] if warns else ["贷款", "微信"])
    assert ("hold a separator" in caplog.text) == warns


def test_it_saves_pickles_and_is_shared_by_threads(with_list, tmp_path):
    own, some = with_list(WORDS, ["助学贷款"], 0.3), ["助学贷款", "加我vx", "堵搏"] * 4
    own.save(tmp_path)
    for copy in (Matcher.load(tmp_path), pickle.loads(pickle.dumps(own))):
        assert (copy.words, copy.allowed, copy.threshold) == (WORDS, ["助学贷款"], 0.3)
        with ThreadPoolExecutor(4) as pool:
            assert [*pool.map(copy, some)] == own.find(some)
    assert [row["block"] > 0.5 for row in own.predict(some[:2])] == [False, True]

    with pytest.raises(zhadv.ZhadvError, match="other than a matcher"):
        own.save(tmp_path / "restore")
    description = json.loads((tmp_path / "matcher.json").read_bytes())
    for change, cause in (({"format_version": 99}, "version 99"), ({"sha256": ""}, "has changed")):
        (tmp_path / "matcher.json").write_text(json.dumps(description | change))
        with pytest.raises(zhadv.ZhadvError, match=cause):
            Matcher.load(tmp_path)


def test_the_command_writes_a_record_for_each_row(run, tmp_path):
    data, listed, saved = tmp_path / "data.csv", tmp_path / "words.txt", tmp_path / "saved"
    data.write_text("text\n办理袋*款\n助学贷款\n", encoding="utf-8")
    listed.write_text("贷款\n", encoding="utf-8")
    (allow := tmp_path / "allow.txt").write_text("助学贷款\n", encoding="utf-8")
    printed = run("match", data, "--words", listed, "--allow", allow, "--save", saved).stdout
    first, second = map(json.loads, printed.splitlines())
    assert 0.5 < first["matches"][0].pop("score") < 1 and second["matches"] == []
    assert first["matches"] == [{"word": "贷款", "start": 2, "end": 5, "written": "袋*款"}]
    assert run("match", data, "--words", saved).stdout == printed
    assert "its own" in run("match", data, "--words", saved, "--allow", allow, code=2).output
    assert "an input" in run("match", data, "--words", listed, "--out", listed, code=2).output
    labels = [zhadv.predict(data, f"matcher:{source}") for source in (listed, saved)]
    assert [[row["prediction"] for row in rows] for rows in labels] == [
        ["block", "block"],
        ["block", "allow"],
    ]
