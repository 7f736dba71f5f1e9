"""Turns a record's cells into its label. An invalid cell raises `ValueError`."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

from zhadv.core.rows import Label, label_names
from zhadv.data.cells import cell_text
from zhadv.data.table import Cells, Column, cell

LabelReader = Callable[[Cells], Label | None]

MAX_LABEL_LENGTH = 1_000
# How pandas and numpy write a whole number: 1.0, 1.000e+00.
_FLOAT = re.compile(r"-?\d{1,15}\.(0+|\d+[eE][+-]\d\d)")
_SEPARATOR = re.compile("[,;|，；、]")
# These are found inside names too, so they join names only if each part is a label by itself.
_WEAK_SEPARATOR = re.compile(r"[,;|，；、/+&\s]")
# How PaddleNLP writes a class below another: 体育##足球.
_LEVEL_MARK = "##"
# Left by copying from a web page, or by joining files that have byte-order marks.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))
_FLAGS = {"1": True, "true": True, "0": False, "false": False, "": False}


def label_name(value: Any) -> str:
    text = cell_text(value).translate(_INVISIBLE).strip()
    if len(text) > MAX_LABEL_LENGTH:
        raise ValueError(f"the label is longer than the limit of {MAX_LABEL_LENGTH:,} characters.")
    if _FLOAT.fullmatch(text):
        return cell_text(float(text))
    return unicodedata.normalize("NFKC", text) if text.isdigit() else text


@lru_cache(maxsize=4096)
def _written_list(text: str) -> tuple[Any, ...] | None:
    """The items of a list written as JSON or as Python prints it. `[机智]` is not one."""
    if text.startswith("[") and text.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return tuple(parse(text))
    return None


def _listed(value: Any) -> Iterable[Any] | None:
    if isinstance(value, list | tuple):
        return value
    text = cell_text(value).strip()
    return _written_list(text) if len(text) <= MAX_LABEL_LENGTH else None


def _parts(text: str, separator: re.Pattern[str] = _SEPARATOR) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, separator.split(text)))))


def holds_lists(texts: Iterable[str]) -> bool:
    return any(_listed(text) is not None for text in texts)


def list_reader(column: Column, values: Iterable[Any]) -> LabelReader | None:
    """A reader of lists, if the column's first `values` show that it holds lists."""
    texts = {cell_text(value).strip() for value in values}
    if holds_lists(texts) or _are_joined(texts):
        return label_list(column)
    split = [parts for text in texts if len(parts := _parts(text, _WEAK_SEPARATOR)) > 1]
    if split and all(texts.issuperset(parts) for parts in split):
        return label_list(column, _WEAK_SEPARATOR)
    return None


def _are_joined(texts: set[str]) -> bool:
    """`a|b` is taken for a list only if each of its parts also occurs in some other value."""
    split = [parts for text in texts if (parts := _parts(text))]
    if any(b.startswith(a + _LEVEL_MARK) for parts in split for a, b in pairwise(parts)):
        return True
    uses = Counter(part for parts in split for part in parts)
    places = {(part, at, len(parts)) for parts in split for at, part in enumerate(parts)}
    # A taxonomy such as `手机,好评` reuses its parts too, but each always has the same place.
    moving = {part for part, count in Counter(p for p, _, _ in places).items() if count > 1}
    return any(
        len(parts) > 1 and moving.intersection(parts) and all(uses[part] > 1 for part in parts)
        for parts in split
    )


class Spellings:
    """Gives names that differ only in case or width the spelling that `sample` has most often."""

    def __init__(self, sample: Iterable[Label | None]) -> None:
        self._by_folded_name: dict[str, str] = {}
        for name, _ in Counter(n for label in sample for n in label_names(label)).most_common():
            self.usual(name)

    def usual(self, name: str) -> str:
        folded = unicodedata.normalize("NFKC", name).casefold()
        return self._by_folded_name.setdefault(folded, name)


def holds_flags(values: Iterable[Any]) -> bool:
    found = {label_name(cell_text(value)[:MAX_LABEL_LENGTH]).lower() for value in values}
    return found != {""} and found <= _FLAGS.keys()


def one_label(column: Column) -> LabelReader:
    def read(record: Cells) -> str | None:
        value = cell(record, column)
        if isinstance(value, str):
            return _lone_label(value)
        if isinstance(value, dict):
            raise ValueError("the label is an object, not a name or a number.")
        return _lone_label(cell_text(value))

    return read


@lru_cache(maxsize=4096)
def _lone_label(text: str) -> str | None:
    name = label_name(text)
    if _listed(name) is not None:
        raise ValueError(
            "the label is a list, but the first rows have one label each. For multi-label "
            "data, give --label-column with a comma after the column's name."
        )
    return name or None


def label_list(column: Column, separator: re.Pattern[str] = _SEPARATOR) -> LabelReader:
    def read(record: Cells) -> tuple[str, ...]:
        value = cell(record, column)
        items = _listed(value)
        if items is None:
            items = _parts(label_name(value), separator)
        if any(isinstance(item, list | tuple | dict) for item in items):
            raise ValueError("a list of labels holds something that is not a name or a number.")
        names = [name for item in items if (name := label_name(item))]
        if len(set(names)) < len(names) and set(names) <= _FLAGS.keys():
            raise ValueError(
                "the label is a list of 0s and 1s. List the labels' names, or give each label a "
                "column of its own."
            )
        return tuple(sorted(set(names)))

    return read


def label_flags(columns: Mapping[str, Column]) -> LabelReader:
    ordered = sorted(columns.items())

    def is_set(name: str, value: Any) -> bool:
        flag = _FLAGS.get(label_name(value).lower())
        if flag is None:
            raise ValueError(f"the label column {name!r} holds {label_name(value)!r}, not 0 or 1.")
        return flag

    return lambda record: tuple(name for name, at in ordered if is_set(name, cell(record, at)))
