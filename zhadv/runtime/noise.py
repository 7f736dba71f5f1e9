"""What may have been inserted to break up a word: any run of other characters, or a repeat."""

import re
import string
from functools import cache

import numpy as np

from zhadv.runtime.arrays import (
    as_columns,
    covered,
    distinct,
    flagged,
    joined,
    rows_at,
    runs,
    span_sums,
    stacked,
)
from zhadv.runtime.batch import Batch
from zhadv.runtime.folding import EMOJI
from zhadv.runtime.gaps import NO_GAPS, Gaps, Written
from zhadv.runtime.language import WORD_GAIN, LanguageModel
from zhadv.runtime.safety import IS_AMOUNT, IS_FIXED, IS_NEGATOR, IS_UNIT, LABELLED
from zhadv.runtime.tokens import BREAK, LATIN, NAT, STROKES, TOKENS, code_set

#: In characters. A longer run of letters and digits is text.
LONGEST_ALPHANUMERIC = 6
#: A longer row of one symbol, or of punctuation, is dropped only from inside a word.
LONGEST_ORNAMENT = 3
#: A digit before a unit, or several, are noise only if the word nearly always goes on so: 贷7款.
BOUND = round(-0.4 * NAT)
NEVER = 1000 * NAT
#: What dropping each kind of run costs, in nats: where it cuts a word, and elsewhere. The latter
#: is tried only in text that shows other disguises. The more clean text uses a kind, the more.
COSTS = {
    "rare": (-2, -2),
    "symbol": (1, 4),
    "space": (7, 8),
    "pause": (6, 6),
    "emoji": (2, None),
    "letter": (4, 9),
    "digit": (5, None),
}
#: Added for several letters or digits, which are seldom noise, and for a quotation or a title.
SEVERAL = 4 * NAT
QUOTED = 4 * NAT
#: For the same run on both sides of one character: 加 我 好 友.
SPREAD_OUT = 1 * NAT
#: For a repeated character. Clean text doubles many: 看看, 太太太好.
REPEAT = 7 * NAT
REPEATED_AGAIN = 1 * NAT

#: Symbols that clean Chinese hardly uses between two characters.
_RARE = code_set("*$^`★%\\_")
_SPACE = code_set(filter(str.isspace, map(chr, range(0x3001))))
BRACKETS = dict(zip("（《〈【「『〔［〖｛“‘([{<", "）》〉】」』〕］〗｝”’)]}>", strict=True))
_PAUSE = code_set([*"，。！？；：、—…．,.!?;:\"'", *BRACKETS, *BRACKETS.values()])
_QUOTE = code_set('“”《》"')
_LABELLED = code_set(LABELLED)
_RANGE = code_set("~～-－—–/")
_IN_A_NUMBER = _RANGE | code_set("%％.:：,+")
_CAPITAL = code_set(string.ascii_uppercase)
_TRAILING = code_set("*$·^★")
#: Common in foreign names, whose parts a dot or a hyphen joins: 卡尔·马克思.
_TRANSLITERATING = code_set(
    "阿埃艾爱安奥巴贝比彼波伯博布达戴丹德迪蒂多顿恩尔菲费芬夫弗福盖戈格哈赫亨华霍基吉加杰卡凯科克肯库"
    "拉莱兰劳勒雷里利丽莉林卢鲁伦罗洛马玛迈麦曼梅蒙米摩莫姆穆纳娜奈尼妮诺帕佩皮普奇乔切琼瑞萨塞桑森莎"
    "施史斯丝索塔泰坦汤特提托瓦威韦维温沃乌西希谢辛休逊雅亚耶伊因约泽扎詹兹"
)
_NAME_JOINT = code_set("·•-・")
_SYLLABLE_JOINT = code_set(" '-")
_HASHTAG = re.compile(r"#[^#\s]{2,40}#")
_LOST = 0xFFFD  # a character that an earlier conversion lost


@cache
def _alphanumerics() -> tuple[np.ndarray, np.ndarray]:
    """For each code, whether it is a digit, and whether it is a letter, in any script."""
    others = [*map(chr, flagged(TOKENS <= LATIN).tolist())]
    letters = (char for char in others if char.isalpha() and char not in STROKES)
    return code_set(filter(str.isnumeric, others)), code_set(letters)


def find_gaps(batch: Batch, written: Written, locked: np.ndarray, model: LanguageModel) -> Gaps:
    tokens, codes = written.tokens, batch.codes
    han = tokens > LATIN
    chinese, free = han | written.may_be_han, ~batch.is_separator & (codes != _LOST)
    symbol = (tokens == BREAK) & free & ~chinese & (codes != ord(EMOJI))
    parts = _repeats(batch, written, model)
    if (~han & free).any():
        # All that lies between two Han characters, or between two that may be; then symbols alone.
        found = [
            _bounded(~han & free, han, han),
            _bounded(~chinese & free, chinese, chinese),
            _bounded(
                symbol & ~_PAUSE[codes] & ~_SPACE[codes], chinese, tokens == BREAK, _TRAILING[codes]
            ),
        ]
        keys = np.concatenate([start * len(codes) + end for start, end in found])
        if len(keys):
            start, end = np.divmod(distinct(keys), len(codes))
            parts.insert(0, _inserted(batch, written, model, start, end))
    if not parts:
        return NO_GAPS
    gaps = stacked(parts)
    is_free = span_sums(locked, gaps.start, gaps.end) == 0
    return rows_at(gaps, is_free & (gaps.cost_in_word < NEVER))


def _bounded(
    inside: np.ndarray, before: np.ndarray, after: np.ndarray, lone: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The runs of `inside` with such neighbours. With `lone`, only those of one such character."""
    start, end = runs(inside)
    kept = before[start - 1] & after[end]
    if lone is not None:
        kept &= lone[start] & (end == start + 1)
    return start[kept], end[kept]


def _cuts_a_word(
    tokens: np.ndarray, model: LanguageModel, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    before, left, right, after = (tokens[at] for at in (start - 2, start - 1, end, end + 1))
    gain = model.gain(left, right)
    cuts = (gain >= WORD_GAIN) & (left != right)
    if not len(at := flagged(cuts)):
        return cuts
    before, left, right, after, gain = before[at], left[at], right[at], after[at], gain[at]
    # In 干净，卫生 each side belongs more with its other neighbour.
    rival = np.maximum(
        model.gain(before, left) * (before > LATIN) * ~model.knows(before, left, right),
        model.gain(right, after) * (after > LATIN) * ~model.knows(left, right, after),
    )
    cuts[at] = model.in_a_word(left, right) & (gain > rival)
    return cuts


def _inserted(
    batch: Batch, written: Written, model: LanguageModel, start: np.ndarray, end: np.ndarray
) -> Gaps:
    tokens, codes, size = written.tokens, batch.codes, end - start

    def count(flags: np.ndarray) -> np.ndarray:
        return span_sums(flags, start, end)

    is_digit, is_letter = _alphanumerics()
    digits, letters = count(is_digit[codes] & ~written.is_spelt), count(is_letter[codes])
    spaces, pauses = count(_SPACE[codes]), count(_PAUSE[codes])
    varied = span_sums(joined(True, codes[1:] != codes[:-1]), start + 1, end) > 0
    kinds = {
        "digit": digits > 0,
        "letter": letters > 0,
        "emoji": count(codes == ord(EMOJI)) > 0,
        "pause": pauses > 0,
        "space": spaces == size,
        # A row of one symbol is an ornament, or hides a word: 好~~吃, 他**的.
        "rare": np.where(size == 1, _RARE[codes[start]], varied & (spaces == 0)),
        "symbol": size > 0,
    }
    kind = np.argmax([*kinds.values()], axis=0)
    in_word, elsewhere = np.array(
        [[NEVER if cost is None else round(NAT * cost) for cost in COSTS[name]] for name in kinds]
    )[kind].T
    is_kind = {name: kind == index for index, name in enumerate(kinds)}
    left, right = codes[start - 1], codes[end]
    cuts = _cuts_a_word(tokens, model, start, end)

    in_word += SEVERAL * (digits + letters > 1) + QUOTED * (count(_QUOTE[codes]) > 0)
    in_list = is_kind["pause"] & np.any(codes[[start - 2, end + 1]] == ord("、"), 0)
    cuts &= ~in_list  # 色、香、味
    elsewhere[(size > LONGEST_ORNAMENT) & ~is_kind["rare"] & ~is_kind["space"]] = NEVER
    elsewhere[is_kind["letter"] & ((size > 1) | IS_UNIT[right])] = NEVER
    elsewhere[IS_AMOUNT[left] & ~is_kind["rare"] | IS_AMOUNT[right] & ~is_kind["rare"]] = NEVER
    hashtags = as_columns([match.span() for match in _HASHTAG.finditer(batch.text)], 2)
    elsewhere[count(covered(len(codes), *hashtags) & (codes == ord("#"))) > 0] = NEVER
    foreign = _TRANSLITERATING[codes[[start - 2, start - 1, end, end + 1]]].sum(0) > 2
    spread = _spread_out(batch, start, end, is_kind["symbol"] | is_kind["space"])
    cost = np.where(cuts, in_word, elsewhere)
    cost[spread] = np.minimum(cost[spread], SPREAD_OUT)
    # What lies between syllables goes with them: xi huan, xi'an.
    joint = written.is_spelt[start - 1] & written.is_spelt[end] & (size == 1)
    joint &= _SYLLABLE_JOINT[codes[start]]
    cost[joint] = in_word[joint] = 0

    # Do no harm: 不，好吃 is not 不好吃, 周二~周六 is a range, and 前3年 is not 前年.
    never = (IS_NEGATOR[left] | IS_NEGATOR[right]) & (
        (pauses > 0) | (~is_kind["rare"] & ~cuts & ~spread) | (is_kind["space"] & ~spread)
    )
    never |= IS_AMOUNT[left] & IS_AMOUNT[right]
    never |= (IS_AMOUNT[left] | IS_AMOUNT[right]) & ((digits > 0) | (count(_RANGE[codes]) > 0))
    is_bound = model.alone[tokens[end]] + model.gain(tokens[start - 1], tokens[end]) > BOUND
    counts = (digits > 0) & (IS_UNIT[right] | (left == ord("第")))
    never |= (counts | (digits > 1)) & ~(is_bound & cuts)
    never |= counts & (digits > 1)
    never |= (letters > 0) & _LABELLED[right] & ~(is_bound & cuts)
    never |= (digits > 0) & (count(_IN_A_NUMBER[codes]) > 0)
    never |= span_sums(_CAPITAL[codes], start, end) > 1
    never |= digits + letters > LONGEST_ALPHANUMERIC
    never |= foreign & _NAME_JOINT[codes[start]]
    in_word[never] = NEVER
    entry = model.gain(tokens[start - 1], tokens[start])
    keep_penalty = model.alone[BREAK] + entry - count(written.score)
    needs_signs = ~(cuts | spread | joint | is_kind["rare"])
    needs_bias = needs_signs & is_kind["pause"]
    return Gaps(start, end, in_word, cost, needs_signs, needs_bias, digits > 0, keep_penalty)


def _spread_out(
    batch: Batch, start: np.ndarray, end: np.ndarray, is_mild: np.ndarray
) -> np.ndarray:
    """Clean text seldom sets one character off on both sides, and hardly ever several in a row."""
    first = batch.codes[start]
    linked = start[1:] == end[:-1] + 1
    linked &= (first[1:] != ord("、")) & (first[:-1] != ord("、"))  # 色、香、味
    linked &= batch.codes[start[1:] - 1] != batch.codes[end[1:]]  # 好，好，好
    same = joined(False, linked & (first[1:] == first[:-1]), False)
    mild = joined(False, linked & is_mild[1:] & is_mild[:-1], False)
    chained = mild | (same & joined(False, same[:-2] | same[2:], False))
    return chained[:-1] | chained[1:]


def _repeats(batch: Batch, written: Written, model: LanguageModel) -> list[Gaps]:
    """The copies that follow a character inside a word, if there are any: 贷贷贷款."""
    tokens = written.tokens
    is_copy = joined(False, tokens[1:] == tokens[:-1]) & (tokens > LATIN) & ~IS_FIXED[batch.codes]
    if not is_copy.any():
        return []
    start, end = runs(is_copy)
    char, before, after = tokens[start], tokens[start - 2], tokens[end]
    ends_word, starts_word = model.in_a_word(before, char), model.in_a_word(char, after)
    # In 学生生活 each copy has a word of its own.
    is_shared = ends_word & starts_word & (end == start + 1) & ~model.knows(before, char, after)
    is_shared &= np.minimum(model.gain(before, char), model.gain(char, after)) >= WORD_GAIN
    is_usual = model.in_a_word(char, char)
    # Clean text has 高高兴兴, but not 贷贷贷款款.
    in_word = np.maximum(model.gain(before, char), model.gain(char, after))
    again = (end > start + 1) & (model.gain(char, char) < in_word)
    again |= np.isin(start - 1, end[again]) | np.isin(end, start[again] - 1)
    cost = np.where(again, REPEATED_AGAIN, REPEAT)
    needs_signs = ((is_shared | is_usual) & ~again) | ~(ends_word | starts_word)
    keep_penalty = -span_sums(written.score, start + 1, end)
    no = np.zeros(len(start), bool)
    return [Gaps(start, end, cost, cost, needs_signs, no, no, keep_penalty)]
