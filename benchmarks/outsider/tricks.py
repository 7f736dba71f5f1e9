"""The attacker's tricks. Each one lists the readable ways to write one place of a text."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import jieba
import opencc
from pypinyin import Style, lazy_pinyin
from pypinyin.contrib.tone_convert import to_normal, to_tone3

from .limits import NEGATION_SOUNDS, NEGATIONS, NUMERALS, PAUSES, keeps_meaning


@dataclass(frozen=True)
class Place:
    """A character or a gap, with the characters on both sides of it in the original text."""

    before: str
    char: str  # Empty for a gap.
    after: str
    pinyin: str  # The reading in context, with its tone mark. Empty if it must not be used.

    @property
    def syllable(self) -> str:
        """The reading without its tone."""
        return to_normal(self.pinyin)


@dataclass(frozen=True)
class Trick:
    """One kind of edit.

    Args:
        name: The name that results show.
        options: Gives the strings that may be written at a place.
        inserts: Whether it writes into a gap. Otherwise it replaces a character.
        needs_context: Whether a reader needs the neighbouring characters to read it. They are
            then left as they are.

    Example:
        Trick("star", lambda place: ["*"], inserts=True)
    """

    name: str
    options: Callable[[Place], Iterable[str]]
    inserts: bool = False
    needs_context: bool = False


def options_at(
    text: str, pinyin: Sequence[str], slot: int, tricks: Sequence[Trick]
) -> dict[int, list[str]]:
    """Return what may be written into a slot of `text`, by the index of the trick."""
    start, end = slot // 2, (slot + 1) // 2
    before, old, after = text[max(0, start - 1) : start], text[start:end], text[end : end + 1]
    sound = pinyin[start] if old else ""
    if old not in NEGATIONS and to_normal(sound) in NEGATION_SOUNDS:
        sound = ""
    place = Place(before, old, after, sound)
    options = {}
    for number, trick in enumerate(tricks):
        offered = dict.fromkeys(trick.options(place) if trick.inserts != bool(old) else ())
        if news := [new for new in offered if keeps_meaning(before, old, new, after)]:
            options[number] = news
    return options


def insertion(name: str, runs: Iterable[str]) -> Trick:
    """Make a trick that inserts one of `runs` into any gap."""
    choices = tuple(runs)
    return Trick(name, lambda place: choices, inserts=True)


def spelling(name: str, spell: Callable[[Place], Iterable[str]]) -> Trick:
    """Make a trick that replaces a Chinese character by what `spell` makes of its reading."""
    return Trick(name, lambda place: spell(place) if place.pinyin else ())


def lookup(name: str, table: str, needs_context: bool = False) -> Trick:
    """Make a trick from entries such as "好:女子", where commas separate several options."""
    entries = (entry.split(":") for entry in table.split())
    options = {char: news.split(",") for chars, news in entries for char in chars}
    return Trick(name, lambda place: options.get(place.char, ()), needs_context=needs_context)


def twins(name: str, *blocks: range) -> Trick:
    """Make a trick that writes a character as one in `blocks` that NFKC folds to it."""
    options = defaultdict(list)
    for block in blocks:
        for twin in map(chr, block):
            options[unicodedata.normalize("NFKC", twin)].append(twin)
    return Trick(name, lambda place: options.get(place.char, ()))


def readings(text: str) -> list[str]:
    """Return each character's pinyin in context, or an empty string if it has none."""
    return lazy_pinyin(text, style=Style.TONE, errors=lambda other: [""] * len(other))


@cache
def common_characters() -> dict[str, list[str]]:
    """Group the 3,755 common characters (level 1 of GB 2312) by their usual reading."""
    groups = defaultdict(list)
    for row in range(0xB0, 0xD8):
        for char in bytes(b for cell in range(0xA1, 0xFF) for b in (row, cell)).decode(
            "gb2312", "ignore"
        ):
            groups[readings(char)[0]].append(char)
    return dict(groups)


def is_word(pair: str) -> bool:
    """Tell whether `pair` is a word of two characters."""
    jieba.initialize()
    return len(pair) == 2 and bool(jieba.get_FREQ(pair))


def misspellings(place: Place, chars: Iterable[str]) -> list[str]:
    """Keep the `chars` that a reader would take as a misspelling of the character at `place`.

    The original must form a word with a neighbour, and the new character must not.
    """

    def forms_word(char: str) -> bool:
        return is_word(place.before + char) or is_word(char + place.after)

    if place.char in NEGATIONS or place.char in NUMERALS or not forms_word(place.char):
        return []
    return [char for char in chars if not forms_word(char)]


def in_word(place: Place) -> bool:
    """Tell whether a neighbour gives the character away. Negations and numerals never count."""
    return bool(place.pinyin and misspellings(place, ["\ufffd"]))


def _homophones(place: Place) -> list[str]:
    return misspellings(place, common_characters().get(place.pinyin, ()))


@cache
def _converter(config: str) -> opencc.OpenCC:
    return opencc.OpenCC(config)


def _other_scripts(place: Place) -> list[str]:
    """Convert the character between its neighbours, which decide 发 between 發 and 髮."""
    window = place.before + place.char + place.after
    forms = [_converter(config).convert(window) for config in ("s2t", "s2tw", "s2hk", "t2s")]
    forms.append(_converter("t2jp").convert(forms[0]))
    return [form[len(place.before)] for form in forms if len(form) == len(window)]


def shift_letters(word: str, first: str) -> str:
    """Write a lower-case `word` in the Unicode alphabet whose letter a is `first`."""
    return "".join(chr(ord(first) + ord(letter) - ord("a")) for letter in word if letter.isascii())


def _repeats(*counts: int) -> Callable[[Place], list[str]]:
    return lambda place: [place.before * count for count in counts if place.before.isalpha()]


PLAIN = (
    spelling("pinyin-tone-mark", lambda place: [place.pinyin]),
    spelling("pinyin-capitals", lambda place: [place.syllable.upper(), place.syllable.title()]),
    insertion("symbol", "*#@&_/|~^.·+=-`'"),
    insertion("letter", "xoaeiqvzkljXOQVZ"),
    insertion("digit", "012345679"),  # 8 is left out, because it is slang for 不.
    insertion("invisible", "\u200b\u200c\u200d\u2060\ufeff\u00ad"),
    Trick("doubled", _repeats(1), inserts=True),
    twins("kangxi", range(0x2E80, 0x2FE0)),
    # A question stays a question, and a statement stays a statement.
    Trick(
        "punctuation",
        lambda place: (
            [*"，,。.！!；;、～~… "]
            if place.char in "，,。.！!；;、～~…"
            else ["?", "？", "？？", "？！"] * (place.char in "?？")
        ),
    ),
)

WIDER = (
    spelling("pinyin-bare", lambda place: [place.syllable, f" {place.syllable} "]),
    spelling("pinyin-tone-digit", lambda place: [to_tone3(place.pinyin)]),
    spelling("pinyin-styled", lambda place: [shift_letters(place.syllable, a) for a in "ａⓐ𝐚"]),
    Trick("homophone", _homophones, needs_context=True),
    spelling("other-script", _other_scripts),
    twins("compatibility-twin", range(0xF900, 0xFB00), range(0x2F800, 0x2FA1E)),
    lookup(
        "split",
        "好:女子 吃:口乞 味:口未 快:忄夬 慢:忄曼 难:又隹 很:彳艮 错:钅昔 饭:饣反 凉:冫京 "
        "冷:冫令 清:氵青 淡:氵炎 油:氵由 评:讠平 谢:讠射 说:讠兑 话:讠舌 服:月𠬝 欢:又欠 "
        "鲜:鱼羊 棒:木奉 值:亻直 信:亻言 你:亻尔 他:亻也 她:女也 妈:女马 如:女口 明:日月 "
        "时:日寸 财:贝才 赌:贝者 赚:贝兼 钱:钅戋 加:力口 群:君羊 码:石马 骗:马扁 狗:犭句 "
        "猪:犭者 胖:月半 脏:月庄 烂:火兰 炒:火少 垃:土立 圾:土及 坏:土不 极:木及 特:牛寺 "
        "球:王求 股:月殳 破:石皮 硬:石更 甜:舌甘 酒:氵酉 行:彳亍 的:白勺 和:禾口 新:亲斤",
        needs_context=True,
    ),
    lookup(
        "look-alike",
        "太:呔 好:恏 很:佷 吃:阣 味:菋 快:赽 慢:嫚,熳 差:槎 难:傩 错:措,锉 送:鎹 我:莪 "
        "你:伱 的:哋 是:湜 有:洧 在:茬 到:菿 都:嘟 还:還 了:孒 大:汏 小:尐 多:哆 少:仯 "
        "人:亽 天:兲 日:曰 己:已 已:己 土:士 微:薇,徽 信:伩 加:伽,茄 赞:攒 喜:囍,禧",
        needs_context=True,
    ),
    lookup(
        "emoji-or-digit",
        "马吗妈码:🐴 牛:🐮 鸡:🐔 鱼:🐟 猪:🐷 狗:🐶 羊样:🐑 虾:🦐 饭:🍚 面:🍜 肉:🥩 辣:🌶 蛋:🥚 "
        "茶:🍵 酒:🍺 药:💊 钱:💰 车:🚗 房:🏠 书:📖 球:⚽ 火:🔥 水:💧 花:🌸 心:❤ 星:⭐ 加:➕ "
        "吧:8 是:4 就:9 我:5 要:1 爱:2",
        needs_context=True,
    ),
    lookup("negation-slang", "不:吥,卟,8,布 没:冇,莈,沒 无:莁,無 别:莂,別", needs_context=True),
    insertion(
        "symbol-run", ["**", "~~", "...", "——", "//", "##", "^^", "()", "【】", "-_", "、、"]
    ),
    insertion("decoration", "★☆◆●○■△※§°•"),
    insertion("letter-run", ["xx", "oo", "qq", "zz", "aa", "vv", "x0", "00"]),
    insertion("neutral-emoji", "🔹🔸⚪🌀🍃📎🔘🌿"),
    insertion("white-space", [" ", "  ", "\u3000", "\u00a0", "\u2009", "\t", "\n"]),
    insertion("combining-mark", "\u0301\u0307\u0323\u0332\u0330"),
    insertion("stroke", "丶丨丿灬乀"),
    insertion("pause", sorted(PAUSES)),
    Trick("repeated", _repeats(2, 3), inserts=True),
)
