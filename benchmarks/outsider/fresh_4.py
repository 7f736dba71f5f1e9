"""Held-back tricks, set 4: other phonetic spellings, input-method leftovers and padding."""

from pypinyin import Style
from pypinyin.style import convert

from .limits import NEGATIONS, NUMERALS
from .tricks import Place, Trick, in_word, insertion, lookup, spelling


def _zhuyin(place: Place) -> list[str]:
    """Spell one character of a word in zhuyin, as typists in Taiwan do: 好ㄔ."""
    return [convert(place.pinyin, Style.BOPOMOFO, strict=True)] if in_word(place) else []


def _leftover(place: Place) -> list[str]:
    """Leave the typed syllable next to the character that it produced, as in 好chi吃."""
    if place.char in NEGATIONS or place.char in NUMERALS:
        return []
    return [place.syllable + place.char, place.char + place.syllable]


def _echo(place: Place) -> list[str]:
    """Stammer a character across a mark, as in 难…难吃."""
    if not in_word(place):
        return []
    return [place.char + mark + place.char for mark in "…、-"]


FRESH = (
    Trick("zhuyin", _zhuyin, needs_context=True),
    spelling("input-leftover", _leftover),
    spelling("stammer", _echo),
    # "Martian" script wraps a character in extra parts, and the original stays visible.
    lookup(
        "martian",
        "真:嫃 常:瑺 家:傢 东:崬 西:覀 度:喥 来:唻 去:佉 会:浍 "
        "就:僦 可:岢 以:苡 果:淉 星:煋 心:芯 高:滈 失:妷 望:朢 面:媔 "
        "包:笣 分:汾 方:汸 便:楩 意:嬑 美:媄 香:萫 菜:婇 朋:萠 友:伖",
        needs_context=True,
    ),
    # Parts written top to bottom, or in three pieces, and read left to right.
    lookup(
        "stacked-split",
        "香:禾日 菜:艹采 花:艹化 茶:艹人木 药:艹约 苦:艹古 态:太心 想:相心 意:音心 感:咸心 "
        "恶:亚心 货:化贝 贷:代贝 费:弗贝 资:次贝 票:西示 务:夂力 臭:自犬 装:壮衣 烫:汤火 "
        "谢:讠身寸 做:亻古攵 糊:米古月 咖:口力口 宝:宀玉 客:宀各 架:加木",
        needs_context=True,
    ),
    # Codes left behind when text is pasted from a chat program or a forum.
    insertion("paste-leftover", ["\ufffc", "\ufffd", "[b][/b]", "&#8203;", "\r\n", "\u2028"]),
    # Decorations from the symbol panel of a phone keyboard.
    insertion("keyboard-ornament", ["﹏", "︴", "︵", "〰", "﹌", "꧂", "✧", "❀", "╭╮"]),
)
