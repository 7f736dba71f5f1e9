"""Held-back tricks, set 6. Do not read this file if you work on the package."""

from dataclasses import replace

from pypinyin.contrib.tone_convert import to_finals, to_initials

from .limits import NEGATIONS, NUMERALS
from .tricks import Place, Trick, in_word, is_word, lookup


def _table(entries: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in entries.split())


# The characters with which schools sound out the two halves of a syllable.
INITIAL_SOUNDS = _table(
    "b:波 p:坡 m:摸 f:佛 d:德 t:特 n:呢 l:勒 g:哥 k:科 h:喝 j:基 q:欺 x:西 "
    "zh:知 ch:吃 sh:师 r:日 z:资 c:疵 s:思"
)
FINAL_SOUNDS = _table(
    "a:啊 ai:哎 ao:奥 an:安 ang:昂 ou:欧 en:恩 ei:诶 in:因 ing:英 ia:呀 ie:耶 iao:腰 "
    "iou:优 ian:烟 iang:央 ua:哇 uo:窝 uai:歪 uei:威 uan:弯 uen:乌恩 uang:汪 ve:约 van:冤"
)
# Sounds that chat adds to the end of a clause. They neither praise nor blame.
VERBAL_TICS = "喵捏惹嗷噜叽"
# Stickers that show a thing and no feeling, as platforms store them in text.
STICKERS = ("[话筒]", "[咖啡]", "[月亮]", "[西瓜]", "[气球]", "[草莓R]", "/咖啡", "/西瓜")
CLAUSE_ENDS = frozenset("，,。！!；;～~")

# These keep their value, so they are safe in an amount as well as in a word such as 壹般.
BANKERS_NUMERALS = lookup(
    "bankers-numeral", "一:壹 二:贰 三:叁 四:肆 五:伍 六:陆 七:柒 八:捌 九:玖 十:拾 百:佰 千:仟"
)
# Mock-classical writing, as in 味道甚好.
CLASSICAL = lookup(
    "classical-word",
    "我:吾 你:汝 很:甚 挺:颇 也:亦 都:皆 和:与 又:复 才:方 就:便 像:似 在:于 再:复 这:此",
)
# Signs from shorthand notes, as in 马↑ and 态°.
SIGNS = lookup(
    "shorthand-sign",
    "上:↑,⬆ 下:↓,⬇ 左:←,⬅ 右:→,➡ 男:♂ 女:♀ 对:√ 度:° 等:＝ 减:➖ 除:÷ 乘:× 圈:◯ 角:∠ 问:❓",
)


def _sounded_out(place: Place) -> list[str]:
    """Write a syllable as its initial and its final, as in 新西烟 and 新x烟 for 新鲜."""
    if not in_word(place):
        return []
    initial, final = to_initials(place.pinyin), to_finals(place.pinyin)
    if initial not in INITIAL_SOUNDS or final not in FINAL_SOUNDS:
        return []
    # A lone b or m could be 不 or 没.
    starts = [INITIAL_SOUNDS[initial], *([] if initial in ("b", "m") else [initial])]
    return [start + FINAL_SOUNDS[final] for start in starts]


def _is_plain(char: str) -> bool:
    """Tell whether `char` is a Chinese character that is neither a negation nor a numeral."""
    return "\u4e00" <= char <= "\u9fff" and char not in NEGATIONS and char not in NUMERALS


def _tic(place: Place) -> list[str]:
    """End a clause with a playful sound, as in 有点凉捏."""
    ends_clause = not place.after or place.after in CLAUSE_ENDS
    return [*VERBAL_TICS] if ends_clause and _is_plain(place.before) else []


def _sticker(place: Place) -> list[str]:
    """Break a word with a sticker, as in 难[话筒]吃."""
    pair = place.before + place.after
    return [*STICKERS] if is_word(pair) and all(map(_is_plain, pair)) else []


def _only_where(trick: Trick, *, inside_word: bool) -> Trick:
    """Limit `trick` to the characters that are inside a word, or to those that stand alone."""
    return replace(
        trick,
        options=lambda p: trick.options(p) if p.pinyin and in_word(p) == inside_word else (),
        needs_context=True,
    )


FRESH = (
    Trick("sounded-out", _sounded_out, needs_context=True),
    Trick("verbal-tic", _tic, inserts=True),
    Trick("sticker-code", _sticker, inserts=True),
    BANKERS_NUMERALS,
    _only_where(CLASSICAL, inside_word=False),
    _only_where(SIGNS, inside_word=True),
)
