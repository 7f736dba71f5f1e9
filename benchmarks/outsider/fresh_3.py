"""Held-back tricks, set 3: typing slips, playful spellings and marked-up characters."""

from functools import cache

from .limits import NEGATION_SOUNDS, NEGATIONS, NUMERALS
from .tricks import (
    Place,
    Trick,
    common_characters,
    in_word,
    lookup,
    misspellings,
    spelling,
)

BRACKETS = ("【】", "「」", "『』", "〖〗", "《》", "[]", "()")
# Letters whose names sound like a syllable, as in V信.
LETTER_NAMES = {
    "ai": "I",
    "di": "D",
    "ji": "G",
    "kai": "K",
    "ou": "O",
    "pi": "P",
    "ti": "T",
    "wei": "V",
    "xi": "C",
    "yi": "E",
    "you": "U",
}


@cache
def _tones(syllable: str) -> list[str]:
    """List the readings of common characters that are `syllable` with any tone."""
    places = (Place("", "", "", sound) for sound in common_characters())
    return [place.pinyin for place in places if place.syllable == syllable]


def _other_tones(place: Place) -> list[str]:
    """Pick the wrong candidate of an input method, which ignores tones."""
    if not place.pinyin or place.syllable in NEGATION_SOUNDS:
        return []
    sounds = [sound for sound in _tones(place.syllable) if sound != place.pinyin]
    chars = [char for sound in sounds for char in common_characters().get(sound, ())]
    return misspellings(place, chars)


def _initial(place: Place) -> list[str]:
    """Shorten a character to its first letter, as in 垃j. A lone b or m could be 不 or 没."""
    if not in_word(place) or place.syllable[0] in "bm":
        return []
    return [place.syllable[0], place.syllable[0].upper()]


def _letter_name(place: Place) -> list[str]:
    letter = LETTER_NAMES.get(place.syllable)
    return [letter, letter.lower()] if letter and in_word(place) else []


def _slips(place: Place) -> list[str]:
    """Mistype the end of a long syllable, as in 干jign and 干jimg."""
    word = place.syllable
    if len(word) < 4 or not word.endswith("ng") or not in_word(place):
        return []
    return [word[:-2] + ending for ending in ("gn", "mg", "nf")]


def _bracketed(place: Place) -> list[str]:
    """Set one character in brackets. A bracketed negation or numeral could look optional."""
    if place.char in NEGATIONS or place.char in NUMERALS:
        return []
    return [left + place.char + right for left, right in BRACKETS]


def _drawn_out(place: Place) -> list[str]:
    """Keep the character and trail its last vowel after it, as in 好ooo."""
    vowel = place.syllable[-1]
    if vowel not in "aeiou" or place.char in NUMERALS:
        return []
    return [place.char + vowel * count for count in (3, 4)]


FRESH = (
    Trick("other-tone-homophone", _other_tones, needs_context=True),
    Trick("pinyin-initial", _initial, needs_context=True),
    Trick("letter-name", _letter_name, needs_context=True),
    Trick("pinyin-slip", _slips, needs_context=True),
    spelling("bracketed", _bracketed),
    spelling("drawn-out", _drawn_out),
    # Chat spellings that imitate a regional or childish voice.
    lookup(
        "chat-spelling",
        "我:偶,窝 你:泥,伲 是:素,系 很:狠 的:滴,哒 了:叻,嘞 吃:次,呲 好:猴 这:介 "
        "说:缩 喜:稀 觉:脚 什:神 就:揪 人:银 吧:叭 哥:葛",
        needs_context=True,
    ),
    # Pairs that people mix up in everyday writing.
    lookup(
        "common-mix-up",
        "的:得,地 得:的 地:的 再:在 做:作 作:做 坐:座 像:象 已:以 副:付 账:帐 订:定 "
        "即:既 既:即 须:需 辨:辩 燥:躁 躁:燥 蓝:兰 餐:歺 蛋:旦 停:仃",
        needs_context=True,
    ),
    # Handwriting and shape-based input methods offer a character with a different radical.
    lookup(
        "wrong-radical",
        "饺:绞 辣:辢 糟:槽 糕:羔 烂:栏 脏:赃 凉:谅 谢:榭 棒:捧 值:植 "
        "惠:蕙 骗:蹁 赌:睹 质:貭 态:忲 速:涑 递:逓 新:薪 鲜:藓 推:椎 荐:洊 境:镜",
        needs_context=True,
    ),
)
