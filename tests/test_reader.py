"""What a hardened model reads, and the features that it reads it with."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st

from zhadv.core.edits import Edit, apply_edits
from zhadv.core.rows import Corpus
from zhadv.core.text import is_han
from zhadv.defence.normalizing import fit_reader
from zhadv.models.classifiers.sound_grams import fit_sound_grams
from zhadv.models.classifiers.tfidf import as_matrix
from zhadv.plugins.dictionary import open_dictionary

ROWS = ["这里的WiFi很好，菜也好吃👍", "味道不错，送了100个", "不好吃，太差了"] * 3
TEXT = "味道不错配送也很快"
NOISE = st.text(st.characters(categories=["P", "S", "M", "Z", "C"]), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def reader():
    return fit_reader(open_dictionary(), ROWS)


@given(st.dictionaries(st.integers(0, len(TEXT)), NOISE | st.sampled_from("xQa07丶丨жの")))
def test_nothing_inserted_reaches_the_model(reader, inserted):
    inserted.pop(TEXT.index("不") + 1, None)  # a pause there changes the meaning
    noisy = apply_edits(TEXT, [Edit(at, at, new, "") for at, new in inserted.items()])
    # A few symbols, such as ㊗ and ㎞, spell a character or a word.
    if not any(map(str.isalnum, "".join(reader.normalizer.fold(n) for n in inserted.values()))):
        assert reader.read([noisy])[0].split(" ")[0] == TEXT
    plain = {at: new for at, new in inserted.items() if new.isalnum()}
    noisy = apply_edits(TEXT, [Edit(at, at, new, "") for at, new in plain.items()])
    assert reader.read([noisy]) == [TEXT]


@pytest.mark.parametrize(
    "text", ["很好吃", "很很很好吃好吃", "很hǎo chī", "很ＨＡＯ3吃", "很h.a.o吃！！", "很好x好吃"]
)
def test_forms_and_repeats_read_alike(reader, text):
    assert reader.read([text]) == ["很好吃"]


def test_pinyin_is_read_as_the_character_that_suits_its_neighbours(reader):
    assert reader.read(["歧shì", "美nǚ", "you雅"]) == ["歧视", "美女", "优雅"]


def test_a_pause_after_a_negation_stays(reader):
    assert reader.read(["不，好吃", "不 , 好吃", "不好，吃"]) == ["不，好吃", "不，好吃", "不好吃"]


def test_an_aside_leaves_the_word_that_it_cuts(reader):
    texts = ["味（防屏蔽）道不错", "味呃道不错", "菜（味道）不错"]
    assert reader.read(texts) == ["味道不错防屏蔽", "味道不错", "菜味道不错"]


def test_known_words_follow_the_chinese(reader):
    assert reader.read(["味Wi-Fi道100好👍zzq"]) == ["味道好 wifi 100 👍"]


def test_every_word_of_an_english_corpus_counts():
    reader = fit_reader(open_dictionary(), ["you are so kind", "a man can"])
    assert reader.read(["A Mán, u\u200bnseen 2 you!"]) == ["a man unseen 2 you"]


def test_a_usual_spelling_is_seen_beside_what_it_may_mean(reader):
    class Slang:
        def restore(self, texts):
            return [[Edit(1, 3, "喜欢", "homophone")] for _ in texts]

    denoiser = replace(reader.denoiser, listed=["喜欢"])
    behind = replace(reader, denoiser=denoiser, restorer=Slang(), spellings={"稀饭"})
    assert behind.read(["我稀饭你", "我洗欢你"]) == ["我喜欢你 稀饭", "我喜欢你"]


@pytest.mark.parametrize(
    ("text", "meant", "read"),
    [
        ("太k差了", "快", "太差了"),  # the letter parts two characters that belong together
        ("菜太k了", "快", "菜太快了"),
        ("菜k了", "快", "菜了"),
        ("菜太k了", "慢", "菜太慢了"),
        ("菜很🚀了", "好", "菜很好了"),
        ("很好🚀道", "味", "很好味道"),
        ("味🚀道", "好", "味道"),  # the text reads well without it
        ("太差🚀", "好", "太差"),
        ("菜8好", "不", "菜不好"),
        ("菜太8了", "差", "菜太差了"),
        ("菜8了", "差", "菜了"),
        ("味乀道", "父", "味道"),
        ("菜很郝", "好", "菜很好"),
        ("味道郝", "好", "味道郝"),  # it makes no word
    ],
)
def test_noise_is_read_as_a_character_only_where_that_fits(reader, text, meant, read):
    class Eager:
        def restore(self, texts):
            found = (re.finditer("[k🚀8乀郝]", text) for text in texts)
            return [[Edit(*match.span(), meant, "") for match in own] for own in found]

    links = dict.fromkeys(["太快", "太慢", "太差", "很好", "味道"], 3)
    denoiser = replace(reader.denoiser, listed=["太慢"], links=links)
    assert replace(reader, denoiser=denoiser, restorer=Eager()).read([text]) == [read]


@given(st.text(max_size=30) | st.text("不，。 好hao3x", max_size=20))
def test_its_edits_give_its_reading(reader, text):
    assert [apply_edits(text, *reader.restore([text]))] == reader.read([text])


def test_sound_features_are_shared_and_outlast_a_swap():
    corpus = Corpus(["很喜欢", "很讨厌", "真喜欢"], ["a", "b", "a"])
    features, fitted = fit_sound_grams(corpus, open_dictionary().traits())
    texts = [*corpus.texts, "喜欢", "洗獾", "欢喜", "讨厌", "", "鼋"]
    own, rows = np.split(as_matrix(features.transform(texts), features).toarray(), [len(corpus)])
    assert np.array_equal(fitted.toarray(), own)
    assert (rows @ rows[0] > 0.5).tolist() == [True, True, True, False, False, False]
    assert not rows[4:].any()


@pytest.mark.parametrize(
    "written", ["很<br>好&nbsp;hao", "很好h@0", "很好hаο", "很好НАО", "很好håø", "很好haoooo"]
)
def test_markup_and_stand_in_letters_are_folded_away(reader, written):
    assert reader.normalizer.fold(written) == "很好hao"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("fagn", "fang"),
        ("zhuamg", "zhuang"),
        ("xiiao", "xiao"),
        ("ch1", "chi"),
        ("zhng", "zhang"),
        ("how", "hao"),
        ("way", "wei"),
        ("zhün", "zhun"),
        ("męı", "mei"),
        ("@1", "ai"),
    ],
)
def test_garbled_pinyin_is_one_syllable(reader, written, meant):
    assert reader.normalizer.fold(f"开{written}") == f"开{meant}"


@pytest.mark.parametrize("word", ["wifi", "mama", "haochi", "iphone12", "100", "ok"])
def test_other_words_are_not_taken_for_garbled_pinyin(reader, word):
    assert reader.normalizer.fold(f"开{word}") == f"开{word}"


def test_one_syllable_is_never_read_as_several_characters(reader):
    class Eager:
        def restore(self, texts):
            return [[Edit(1, len(text), "余额", "pinyin")] for text in texts]

    assert len(replace(reader, restorer=Eager()).read(["查yue"])[0]) == 2


@pytest.mark.parametrize(
    ("text", "read"),
    [("促销zz全年", "促销全年"), ("立即zz全年", "立即转账全年"), ("促销hb全年", "促销红包全年")],
)
def test_a_row_of_one_letter_is_a_word_only_where_the_text_lacks_one(reader, text, read):
    class Eager:
        def restore(self, texts):
            words = {"zz": "转账", "hb": "红包"}
            return [[Edit(2, 4, words[t[2:4]], "")] if t[2:4] in words else [] for t in texts]

    denoiser = replace(reader.denoiser, links=dict.fromkeys(["即转", "转账", "红包"], 3))
    assert replace(reader, denoiser=denoiser, restorer=Eager()).read([text]) == [read]


def test_no_character_is_lost_by_being_simplified(reader):
    assert all(
        is_han(char) and ord(char) <= 0xFFFF for char in reader.normalizer.simplified.values()
    )
