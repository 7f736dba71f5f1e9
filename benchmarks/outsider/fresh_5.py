"""Held-back tricks, set 5. Do not read this file if you work on the package."""

from collections import defaultdict
from functools import cache

import jieba

from .limits import NEGATIONS, NUMERALS
from .tricks import Place, Trick, in_word, is_word, lookup

# Every reader knows a word that jieba's dictionary counts this often.
FAMILIAR_COUNT = 100
HESITATIONS = ("呃", "嗯", "呃呃", "…嗯…")
# Notes that tell the reader that a word was broken on purpose.
ASIDES = ("（防吞）", "(防屏蔽)", "（防和谐）", "(手动分隔)", "（此处连读）")
# Phrases that join two clauses, and neither praise nor blame.
PADDING = ("怎么说呢", "就是说", "我跟你讲", "这么说吧", "话说", "你知道吧")
# Regional words that the whole country understands.
REGIONAL = lookup(
    "regional-word",
    "我:俺 很:贼,蛮 太:忒 挺:蛮,怪 看:瞅,瞧 说:讲 找:寻 扔:撇 聊:唠 骗:忽悠 脏:埋汰 喝:饮 吃:食",
)


def _splits_word(place: Place) -> bool:
    """Tell whether a gap is inside a word that has no negation and no numeral."""
    pair = place.before + place.after
    return is_word(pair) and NEGATIONS.isdisjoint(pair) and NUMERALS.isdisjoint(pair)


def _word_breaker(name: str, runs: tuple[str, ...]) -> Trick:
    return Trick(name, lambda place: runs if _splits_word(place) else (), inserts=True)


def _padded(place: Place) -> list[str]:
    """Add an empty phrase after a comma, as in 到了，怎么说呢，有点凉."""
    if place.char not in "，," or not (place.before.isalpha() and place.after.isalpha()):
        return []
    return [place.char + phrase + place.char for phrase in PADDING]


@cache
def _middles() -> dict[str, list[str]]:
    """List the middle characters of three-character words, by their first and last."""
    jieba.initialize()
    middles = defaultdict(list)
    for word, count in jieba.dt.FREQ.items():
        if len(word) == 3 and count >= FAMILIAR_COUNT:
            middles[word[::2]].append(word[1])
    return dict(middles)


def _blanked(place: Place) -> list[str]:
    """Blank the middle of a word when only one familiar word fits, as in 服○员."""
    # Next to a numeral, a blank could be read as a zero or a hidden digit.
    if not (NEGATIONS | NUMERALS).isdisjoint(place.before + place.char + place.after):
        return []
    return [*"○□*"] if _middles().get(place.before + place.after) == [place.char] else []


def _ditto(place: Place) -> list[str]:
    """Write the second of two equal characters as a repeat sign, as in 谢〃."""
    return [*"〃々″"] if place.char == place.before and in_word(place) else []


def _regional(place: Place) -> list[str]:
    """Swap only a character that is a word by itself, so that 太阳 and 说明 stay."""
    return [] if in_word(place) else list(REGIONAL.options(place))


# English words that sound like a syllable, as in 味道很how吃.
SOUND_ALIKES = lookup(
    "english-sound-alike",
    "好号:how 够购狗:go 太态:tie 买卖:my 派排:pie 白拜:bye 味位胃:way 配赔:pay 黑:hey 累:lay "
    "油优:yo 手受瘦:show 饭:fun 来赖:lie 外歪:why 酷裤:cool 题提:tea 西细:she 肉:row 搜:so",
)


def _sound_alike(place: Place) -> list[str]:
    return list(SOUND_ALIKES.options(place)) if in_word(place) else []


FRESH = (
    _word_breaker("hesitation", HESITATIONS),
    _word_breaker("aside", ASIDES),
    Trick("clause-padding", _padded),
    Trick("blanked", _blanked, needs_context=True),
    Trick("ditto", _ditto, needs_context=True),
    Trick(REGIONAL.name, _regional, needs_context=True),
    Trick(SOUND_ALIKES.name, _sound_alike, needs_context=True),
)
