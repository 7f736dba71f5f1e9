"""Turns a record's cells into its label. A cell that will not do raises `ValueError`."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from zhadv.core.rows import Label
from zhadv.data.cells import cell_text
from zhadv.data.table import Cells, Column, cell

LabelReader = Callable[[Cells], Label | None]

MAX_LABEL_LENGTH = 1_000
# How pandas and numpy write a whole number: 1.0, 1.000e+00.
_FLOAT = re.compile(r"-?\d{1,15}\.(0+|\d+[eE][+-]\d\d)")
_SEPARATOR = re.compile("[,;|，；、]")
_FLAGS = {"1": True, "true": True, "0": False, "false": False, "": False}


def label_name(value: Any) -> str:
    text = cell_text(value).strip()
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


def _parts(text: str) -> set[str]:
    return set(filter(None, map(str.strip, _SEPARATOR.split(text))))


def holds_lists(values: Iterable[Any]) -> bool:
    """`a|b` is taken for a list only if each of its parts also occurs in some other value."""
    values = list(values)
    if any(_listed(value) is not None for value in values):
        return True
    split = [_parts(text) for text in {cell_text(value).strip() for value in values}]
    uses = Counter(part for parts in split for part in parts)
    alone = {part for parts in split if len(parts) == 1 for part in parts}
    # A taxonomy such as `手机,好评` reuses its parts too, but none of them stands alone.
    return any(len(p) > 1 and p & alone and all(uses[part] > 1 for part in p) for p in split)


def holds_flags(values: Iterable[Any]) -> bool:
    found = {label_name(cell_text(value)[:MAX_LABEL_LENGTH]).lower() for value in values}
    return found != {""} and found <= _FLAGS.keys()


def one_label(column: Column) -> LabelReader:
    def read(record: Cells) -> str | None:
        value = cell(record, column)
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


def label_list(column: Column) -> LabelReader:
    def read(record: Cells) -> tuple[str, ...]:
        value = cell(record, column)
        items = _listed(value)
        if items is None:
            items = _parts(label_name(value))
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
