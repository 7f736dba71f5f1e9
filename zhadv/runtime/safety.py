"""What no reading may do to a negation, a number or Cantonese."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from zhadv.core.text import NUMERALS
from zhadv.runtime.arrays import cells, distinct, flagged
from zhadv.runtime.channel import NO_READING, SOUNDS, TRADITIONAL, Channel
from zhadv.runtime.tokens import CODES, LATIN, NAT, TOKENS, code_points, code_set

#: In Mandarin and Cantonese, in both scripts.
NEGATORS = frozenset("不没沒无無非未别別莫勿否毋甭冇唔")
NUMBER_WORDS = NUMERALS | frozenset("〇廿卅半俩倆仨貳陸")
#: Model-written. After a number these are its unit, or what it counts.
UNITS = frozenset(
    "个只条件位名次回遍趟场届期季集部本册页篇章首句字张片块颗粒根支把台辆架艘套间栋座层楼室厅卫号"
    "码级等类种样款项批组队双对副份杯瓶碗盘盒包袋箱桶口人家户所处点分秒时天日周月年岁代载夜晚宿期"
    "元角毛折成倍度米里寸尺亩斤克吨升磅伏瓦核轮局节盘杆球胜负败平冠亚金银铜奖连比强星线环区路站道"
    "死伤亡子女男孩胎童娃国省市县城校股手笔单票席步招式段大小多余来几版型系档门科题板助断帽犯中投居枪"
)
#: Model-written. A letter before one of these is a size, a grade or a shape: m码, a股, t恤.
LABELLED = frozenset("码号型级类区座股版线字形款罩杯档轮组站盘口恤超照餐栋")
#: Model-written. Written Cantonese is full of these, and Mandarin has almost none.
CANTONESE = frozenset("嘅咗啲唔佢哋嚟喺嘢咁嗰睇揾搵啱嚿㗎喎冇乜嘥攞噉嘞啩咩靚係")
#: Added where an everyday character would become a negation, the worst misreading, or a numeral.
NEW_NEGATION = 4 * NAT
NEW_NUMERAL = 2 * NAT

IS_NEGATOR, IS_NUMERAL, IS_UNIT = code_set(NEGATORS), code_set(NUMBER_WORDS), code_set(UNITS)
IS_AMOUNT = IS_NUMERAL | code_set("0123456789")
#: Never replaced, dropped or moved, except by the same word in simplified script.
IS_FIXED = IS_NEGATOR | IS_NUMERAL
IS_CANTONESE = code_set(CANTONESE)
#: The first level of GB2312. Such a character is usually meant as it is written.
IS_EVERYDAY = code_set(
    bytes([lead, trail]).decode("gb2312", "ignore")
    for lead in range(0xB0, 0xD8)
    for trail in range(0xA1, 0xFF)
)
_SURCHARGE = np.where(IS_NEGATOR, NEW_NEGATION, NEW_NUMERAL * IS_NUMERAL)


def harmless_channel(channel: Channel) -> Channel:
    """`channel` without the readings that would take away a negation or a numeral."""
    first, last = (code_points("".join(form[at] for form in channel.forms[1:])) for at in (0, -1))
    first, last = np.r_[0, first], np.r_[0, last]
    is_split = np.array([len(form) == 2 for form in channel.forms])
    # 讠十 holds no numeral, since 讠 is no word.
    fixed = (IS_FIXED[first] | IS_FIXED[last]) & (
        ~is_split | (IS_EVERYDAY[first] & IS_EVERYDAY[last])
    )
    tokens, costs, kinds = channel.tokens.copy(), channel.costs.copy(), channel.kinds.copy()
    at = flagged(fixed)
    value = np.full(CODES, np.nan)
    value[code_points("".join(NUMERALS))] = [unicodedata.numeric(char, np.nan) for char in NUMERALS]
    same_word = (kinds[at] == TRADITIONAL) & IS_FIXED[tokens[at]]
    same_word |= value[tokens[at]] == value[first[at], None]  # 佰 is 百
    same_word &= ~is_split[at, None]
    same_word[:, 0] = True
    costs[at] = np.where(same_word, costs[at], NO_READING)
    # What is left moves up, since the first readings count as the likeliest.
    is_empty = costs == NO_READING
    at = distinct(cells(is_empty[:, :-1] & ~is_empty[:, 1:])[0])
    order = is_empty[at].argsort(axis=1, kind="stable")
    for table in (tokens, costs, kinds):
        table[at] = np.take_along_axis(table[at], order, 1)
    kept = ~fixed[channel.sounds // SOUNDS]
    return replace(
        channel,
        tokens=tokens,
        costs=costs,
        kinds=kinds,
        phrases={
            form: harmless
            for form, readings in channel.phrases.items()
            if (harmless := [each for each in readings if _keeps_negations(form, each[0])])
        },
        sounds=channel.sounds[kept],
        sound_costs=channel.sound_costs[kept],
        sound_kinds=channel.sound_kinds[kept],
    )


def _keeps_negations(form: str, original: str) -> bool:
    return NEGATORS.isdisjoint(form) or _count(form, NEGATORS) <= _count(original, NEGATORS)


def _count(text: Iterable[str], characters: frozenset[str]) -> int:
    return sum(char in characters for char in text)


def risks(
    codes: np.ndarray, start: np.ndarray, end: np.ndarray, read: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether reading each `codes[start:end]` as `read` is risky, and what that adds to its cost.

    A risky one could put a negation or a number where the writer meant none, or take a digit away.
    It gets no help from `restore_bias`.
    """
    written = codes[start]
    added = _SURCHARGE[read] * (IS_EVERYDAY[written] & ~IS_FIXED[written])
    # 三是 never becomes 三十.
    joins = IS_AMOUNT[codes[start - 1]] | IS_AMOUNT[codes[end]]
    added[(added > 0) & IS_NUMERAL[read] & joins] = NO_READING
    return (IS_FIXED[read] & (TOKENS[written] > LATIN)) | IS_AMOUNT[written], added
