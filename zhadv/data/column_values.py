"""Decides from a column's first values whether it holds texts or labels."""

import re
from collections import Counter
from statistics import fmean
from typing import Any

from zhadv.core.text import HAN_RANGES
from zhadv.data.cells import cell_text
from zhadv.data.labels import holds_lists

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
# Two Chinese characters or two words together, which ids, dates and links do not have.
_WORDS = re.compile(f"[{HAN_RANGES}]{{2}}|[A-Za-z] [A-Za-z]")
# A class is seldom named in more characters than this.
_SHORT_NAME = 4
# A value must repeat this often before it is taken for a class.
ROWS_PER_CLASS = 3
# No name of a class or a column is expected to be longer.
LONGEST_NAME = 20
# So few distinct values may be classes, even if none repeats.
_FEW = 10


def is_number(value: Any) -> bool:
    return _NUMBER.fullmatch(cell_text(value).strip()) is not None


def _length(values: list[str]) -> float:
    return fmean(map(len, values))


def are_classes(values: list[str]) -> bool:
    """Whether there are several values, and each comes too often to be a text."""
    counts = Counter(values)
    return len(counts) > 1 and min(counts.values()) >= ROWS_PER_CLASS


def is_likelier_text(values: list[str], other: list[str]) -> bool:
    """Texts are not lists or numbers, repeat less than labels, and are longer. A tie is False."""
    if holds_lists(values) != holds_lists(other):
        return holds_lists(other)
    numbers, other_numbers = (all(map(is_number, filter(None, v))) for v in (values, other))
    if numbers or other_numbers:
        return not numbers
    distinct, other_distinct = len(set(values)), len(set(other))
    if distinct != other_distinct and min(distinct, other_distinct) <= max(len(values) // 2, _FEW):
        return distinct > other_distinct
    only_ascii, other_only_ascii = ("".join(v).isascii() for v in (values, other))
    if only_ascii != other_only_ascii and not any(" " in value for value in values + other):
        return other_only_ascii
    return _length(values) > 2 * _length(other)


def is_prose(values: list[str], texts: list[str]) -> bool:
    """Whether `values` are sentences too: as varied as `texts`, and not much shorter."""
    filled = list(filter(None, values))
    return (
        2 * len(set(filled)) > len(set(texts))
        and 2 * sum(_WORDS.search(value) is not None for value in filled) > len(filled)
        and _length(filled) > max(_SHORT_NAME, _length(texts) / 2)
    )
