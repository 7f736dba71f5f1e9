"""The symbols that say nothing of their own, from Unicode's data and from the user's corpus."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

from zhadv.core.files import read_json, write_json
from zhadv.core.text import HAN_RANGES
from zhadv.plugins.context import Context

# Enough to meet every symbol that a model has learnt much about.
ROWS_READ = 50_000
# Unicode's punctuation, arrows, shapes and dingbats, and its emoji.
SYMBOL_BLOCKS = ((0x21, 0x500), (0x2010, 0x2800), (0x3001, 0x3130), (0xFE30, 0xFFE6))
EMOJI_BLOCK = (0x1F300, 0x1F7F0)
# Before these, the symbols of category So are signs and box-drawing lines, not pictures.
_PICTURE_BLOCKS = re.compile("[\u2300-\u23ff\u2600-\U0010ffff]")
# By Unicode's names. Of the pictures, only plain shapes and ornaments mean nothing.
_ORNAMENT = re.compile(
    r"\b(CIRCLE|SQUARE|DIAMOND|TRIANGLE|ASTERISK|FLORETTE|ORNAMENT|NOTES?|LEAF|HERB|(BLACK|WHITE) "
    r"STAR$|RIGHTWARDS ARROW)\b"
)
_MEANINGFUL = re.compile(
    r"QUESTION|INTERROBANG|\bNOT\b|NEITHER|NEGAT|MULTIPLICATION|CROSS|CHECK|ROOT|HEART|FACE|SMILE"
    r"|FROWN|EMPTY|IDEOGRAPH|ITERATION|REPEAT|DITTO|(UP|DOWN)WARDS|MAPLE|CHART|DOUBLE EXCLAM"
)
_NOT_HAN_OR_ASCII_WORD = re.compile(f"[^{HAN_RANGES}A-Za-z0-9]")


def _is_picture(char: str) -> bool:
    return unicodedata.category(char) == "So" and bool(_PICTURE_BLOCKS.match(char))


def is_neutral(char: str) -> bool:
    """Whether a reader skips `char`: it has no sentiment or topic, and neither asks nor denies."""
    name, category = unicodedata.name(char, ""), unicodedata.category(char)
    if not name or category[0] in "CM" or category in ("Zl", "Zp", "Sk") or char.isnumeric():
        return False
    if name.startswith(("CJK", "KANGXI")) or _MEANINGFUL.search(name):
        return False
    return not _is_picture(char) or bool(_ORNAMENT.search(name))


@cache
def symbol_classes() -> list[list[str]]:
    """Neutral characters by Unicode category, and for letters by script.

    Of the blocks before the pictures, only what GBK holds is taken: any Chinese font can draw it.
    """
    classes = defaultdict(list)
    for block in (*SYMBOL_BLOCKS, EMOJI_BLOCK):
        for char in map(chr, range(*block)):
            category = unicodedata.category(char)
            if (_is_picture(char) or char.encode("gbk", "ignore")) and is_neutral(char):
                script = unicodedata.name(char).split()[0] if char.isalpha() else ""
                classes[script or category, char.isascii(), block == EMOJI_BLOCK].append(char)
    return [found for found in classes.values() if not (found[0].isascii() and found[0].isalpha())]


def corpus_symbols(context: Context) -> list[str]:
    """The neutral symbols of `--train`, the most frequent first. With no corpus, there are none."""
    if (train := context.train) is None:
        return []

    def write(folder: Path) -> None:
        rows = islice(train.rows(), ROWS_READ)
        counts = Counter(char for row in rows for char in _NOT_HAN_OR_ASCII_WORD.findall(row.text))
        write_json(folder / "symbols.json", [c for c, _ in counts.most_common() if is_neutral(c)])

    return read_json(context.learn("symbols", ROWS_READ, write) / "symbols.json")
