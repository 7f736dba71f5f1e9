"""Cuts a text into the units that attacks rank and edit."""

from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal

from zhadv.core.clusters import whole_spans

Unit = Literal["word", "char"]
UNITS: tuple[Unit, ...] = ("word", "char")
Span = tuple[int, int]
#: What `is_han` accepts, for use inside a regular expression's brackets.
HAN_RANGES = "\u3400-\u4dbf\u4e00-\u9fff"

#: In characters. Few Chinese words are longer.
LONGEST_WORD = 4
#: Chinese numerals, in everyday, cheque and traditional forms. Moving one changes an amount.
NUMERALS = frozenset("零一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟兩萬億")


def segment(text: str) -> list[str]:
    """Words that join back into `text` exactly."""
    # jieba's algorithm and lexicon, in Rust. Imported here because it loads the lexicon.
    import rjieba

    return rjieba.cut(text)


def split_units(text: str, unit: Unit) -> list[str]:
    return segment(text) if unit == "word" else list(text)


def is_han(char: str) -> bool:
    return "\u4e00" <= char <= "\u9fff" or "\u3400" <= char <= "\u4dbf"


def _spans(pieces: list[str]) -> list[Span]:
    return list(pairwise(accumulate(map(len, pieces), initial=0)))


def _owners(pieces: list[str]) -> list[int]:
    return [index for index, piece in enumerate(pieces) for _ in piece]


class Document:
    """An original text, segmented once. A *position* is an index into `units`.

    Example: `Document("请转账", "word").spans` is `[(0, 1), (1, 3)]`.
    """

    def __init__(self, text: str, unit: Unit) -> None:
        self.text = text
        self.unit = unit

    @cached_property
    def words(self) -> list[str]:
        return segment(self.text)

    @cached_property
    def word_spans(self) -> list[Span]:
        return _spans(self.words)

    @cached_property
    def word_at(self) -> list[int]:
        """For each character, the index of its word."""
        return _owners(self.words)

    @cached_property
    def whole_spans(self) -> list[Span]:
        """Emoji sequences, accented letters and emoticon codes, which every edit leaves whole."""
        return whole_spans(self.text)

    @cached_property
    def _inside_whole_spans(self) -> frozenset[int]:
        return frozenset(at for start, end in self.whole_spans for at in range(start + 1, end))

    def breaks_whole_span(self, start: int, end: int) -> bool:
        """Whether an edit of `start:end` would change one of the `whole_spans`."""
        inside = self._inside_whole_spans
        return bool(inside) and not inside.isdisjoint(range(start, end + 1))

    @cached_property
    def units(self) -> list[str]:
        return self.words if self.unit == "word" else list(self.text)

    @cached_property
    def spans(self) -> list[Span]:
        return _spans(self.units)

    @cached_property
    def unit_at(self) -> list[int]:
        """For each character, the position of its unit."""
        return _owners(self.units)
