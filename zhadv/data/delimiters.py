"""Detects from a text file's first lines what separates its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from zhadv.data import column_names
from zhadv.data.column_values import LONGEST_NAME, ROWS_PER_CLASS
from zhadv.data.table import MAX_TITLE_ROWS

# Marks that prose seldom has: `|`, `_!_`, `###`, `::`, `<sep>`, Hive's control character.
_ODD_MARK = re.compile(
    r"(?<=.)(?:(?!![^_|])[_!|#@$^~*=:;]{2,5}|[|\x01-\x08\x1c-\x1f]|(?i:<sep>|\[sep\]))(?=.)"
)
# Marks that prose has too. They separate cells only if what is on one side of them repeats.
_EVERYDAY_MARKS = ",;: "


def find_delimiter(head: list[str], suffix: str) -> str | None:
    """The delimiter that reveals a header, or else the usual one that splits most lines alike."""
    usual = ",;\t" if suffix == ".csv" else "\t"
    marks = dict.fromkeys([*usual, *",;|", *_odd_marks(head[:1])])
    tried = {delimiter: split(head, delimiter) for delimiter in marks}
    for delimiter, rows in tried.items():
        if any(map(names_text_and_label, rows[:MAX_TITLE_ROWS])):
            return delimiter
    for delimiter in usual:
        if any(column_names.best_named(row, column_names.TEXT) for row in tried[delimiter][:1]):
            return delimiter if suffix != ".txt" or len(tried[delimiter][0]) > 1 else None
    delimiter = max(usual, key=lambda delimiter: lines_alike(tried[delimiter]))
    if 2 * lines_alike(tried[delimiter]) >= len(tried[delimiter]):
        return delimiter
    return usual[0] if suffix in (".csv", ".tsv") else None


def overlooked_delimiter(head: list[str], delimiter: str | None) -> str | None:
    """A mark that seems to separate cells, in lines that `delimiter` does not split."""
    if delimiter and 2 * lines_alike(split(head, delimiter)) >= len(head):
        return None
    if len(head) < 2 or column_names.best_named([head[0]], column_names.TEXT):
        return None
    for mark in _odd_marks(head):
        if lines_alike(split(head, mark)) >= 0.9 * len(head):
            return mark
    return next((m for m in _EVERYDAY_MARKS if label_side(head, m) is not None), None)


def label_side(head: list[str], mark: str) -> int | None:
    """0 if each line starts with one of a few names and then `mark`, or -1 if it ends so."""
    rows = [line.strip().split(mark) for line in dict.fromkeys(head)]
    if all(len(row) > 1 for row in rows):
        for side in (0, -1):
            names = {row[side] for row in rows}
            few = 1 < len(names) <= len(rows) // ROWS_PER_CLASS
            if few and max(map(len, names)) <= LONGEST_NAME:
                return side
    return None


def _odd_marks(lines: list[str]) -> list[str]:
    found = Counter(mark for line in lines for mark in _ODD_MARK.findall(line.strip()))
    return [mark for mark, _ in found.most_common(3)]


def split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    if delimiter not in (",", ";", "|"):
        return [line.split(delimiter) for line in lines]
    rows: list[list[str]] = []
    with suppress(csv.Error):  # reported, with its line, when the rows are read
        rows.extend(csv.reader(lines, delimiter=delimiter))
    return rows


def names_text_and_label(row: list[str]) -> bool:
    return all(column_names.best_named(row, r) for r in (column_names.TEXT, column_names.LABEL))


def lines_alike(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
