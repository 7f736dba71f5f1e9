"""Each kind of disguise is read by a general rule, and the closed sets are read whole."""

import sys
import unicodedata

import pytest
import regex

import zhadv
from zhadv.core.text import is_han

EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


@pytest.fixture(scope="module")
def restorer():
    return zhadv.open_restorer()


def unread(restorer, fillings, template, expected):
    restored = restorer.transform([template.format(each) for each in fillings])
    return {each: text for each, text in zip(fillings, restored, strict=True) if text != expected}


def test_every_invisible_character_and_combining_mark_goes(restorer):
    marks = regex.findall(r"[\p{Default_Ignorable_Code_Point}\p{M}\p{Cf}]", EVERY_CHARACTER)
    assert len(marks) > 6000
    assert not unread(restorer, marks, "今天{}下雨", "今天下雨")


def test_every_twin_becomes_its_character(restorer):
    blocks = (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00), *range(0x2F800, 0x2FA1E))
    twins = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in blocks}
    twins = {twin: char for twin, char in twins.items() if twin != char and is_han(char)}
    assert restorer.transform(twins) == restorer.transform(twins.values())
    simplified_radicals = "⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻢⻥⻦⻧⻨⻩⻬⻮⻰⻳⺠"
    assert (
        "".join(restorer.transform([*simplified_radicals]))
        == "见角贝车长门青韦页风飞马鱼鸟卤麦黄齐齿龙龟民"
    )


def test_any_symbol_letter_digit_or_space_inside_a_word_goes(restorer):
    assigned = (char for char in EVERY_CHARACTER if unicodedata.category(char)[0] in "PSZ")
    # Twins of Han characters are read, and U+FFFD marks a character that was lost.
    symbols = [
        c
        for c in assigned
        if not regex.match(r"[\p{Han}\u3190-\u33ff\ufffd\U0001f200-\U0001f2ff]", c)
    ]
    fillings = [
        *symbols[::7],
        *"xQ07丨丶㇀\t\nあЖ",
        "%&",
        "。。。",
        "🔥🔥",
        "~*~",
        "  ",
        "xq",
        "👨‍👩‍👧",
    ]
    assert not unread(restorer, fillings, "办理贷{}款请联系客服", "办理贷款请联系客服")


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "xihuan",
            "xi huan",
            "x i h u a n",
            "喜h.u.a.n",
            "xi-huan",
            "xǐhuān",
            "xi\u030chua\u0304n",
            "xi3huan1",
            "xi3 huan1",
        ),
        *("XIHUAN", "XiHuan", "ｘｉｈｕａｎ", "ⓧⓘⓗⓤⓐⓝ", "𝐱𝐢𝐡𝐮𝐚𝐧", "🅧🅘🅗🅤🅐🅝", "xɪʜᴜᴀɴ", "хihuаn"),
        *("xi\u200bhuan", "ㄒㄧˇㄏㄨㄢ", "ㄒㄧㄏㄨㄢ", "喜ㄏ", "xh", "喜h", "喜喜喜欢", "【喜】欢"),
    ],
)
def test_a_word_in_any_spelling(restorer, spelling):
    assert restorer(f"我非常{spelling}这家店") == "我非常喜欢这家店"


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("我要mǎi房子", "我要买房子"),
        ("我要mài房子", "我要卖房子"),
        ("我想mai3个苹果", "我想买3个苹果"),
        ("这个bu好吃", "这个不好吃"),
        ("我木有钱", "我没有钱"),
        ("🈚法联系", "无法联系"),
        ("你🐴的", "你妈的"),
        ("我们走8", "我们走吧"),
        ("味道不x错，配送也很0快", "味道不错，配送也很快"),
    ],
)
def test_tones_negations_emoji_and_digits(restorer, written, clean):
    assert restorer(written) == clean


@pytest.mark.parametrize(
    "text",
    [
        "生日快乐🎂",
        "太好吃了😋下次再来",
        "(•̀ᴗ•́)",
        "می‌خواهم",
        "他说привет啊",
        "谢谢，看看再说",
        "学生生活",
    ],
)
def test_the_same_things_in_clean_text_stay(restorer, text):
    assert restorer(text) == text


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("房间的面积hen xiao，不推荐", "房间的面积很小，不推荐"),
        ("我要去a la bo旅游", "我要去阿拉伯旅游"),
        ("请联系工作丿乀员办理", "请联系工作人员办理"),
        ("我们坚决厂又对这样做", "我们坚决反对这样做"),
        ("请保护野生动牜勿", "请保护野生动物"),
        ("他只说了so long就走了", "他只说了so long就走了"),
    ],
)
def test_spaced_pinyin_and_parts_in_any_layout(restorer, written, clean):
    assert restorer(written) == clean
