"""Finds a table's header, and which columns hold the text and the label."""

import logging
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.core.source import DataFile
from zhadv.data import labels
from zhadv.data.cells import cell_text
from zhadv.data.column_names import LABEL, ROW_NUMBER, TEXT, Ranks, best_named, folded
from zhadv.data.table import Column, Record, Table, cell

logger = logging.getLogger("zhadv")

MAX_TITLE_ROWS = 20
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


@dataclass(frozen=True)
class Layout:
    text: Column
    #: None where there are no labels.
    read_label: labels.LabelReader | None
    multi_label: bool = False
    #: The records above the data: titles and the header.
    skip: int = 0
    header: list[Any] | None = None
    #: The cells that a row may fill.
    width: int = 0


def find_layout(table: Table, given: DataFile, labelled: bool) -> Layout:
    if not table.sample:
        raise ZhadvError(f"{table.name} has no rows.")
    columns = _Columns(table, given)
    text = columns.text()
    read_label, multi_label = columns.label(text, labelled)
    return Layout(text, read_label, multi_label, columns.skip, columns.header, columns.width)


def _filled(row: Record) -> list[int]:
    return [at for at, value in enumerate(row) if cell_text(value).strip()]


def _is_number(value: Any) -> bool:
    return _NUMBER.fullmatch(cell_text(value).strip()) is not None


def _find_header(table: Table, given: DataFile) -> tuple[int, bool]:
    """The position of the first record below any titles, and whether that record is a header."""
    rows = [list(row) for row in table.sample]
    label = given.label_column
    wanted = [given.text_column, *([label] if isinstance(label, str) else label or [])]
    named = {folded(name) for name in wanted if name and not _is_number(name)}
    text_names, label_names = [frozenset(named), *TEXT], [frozenset(named), *LABEL]

    def is_known(name: Any) -> bool:
        return bool(folded(name) and best_named([name], [*text_names, *label_names]))

    top = rows[:MAX_TITLE_ROWS]
    usual = Counter(len(_filled(row)) for row in rows).most_common(1)[0][0]
    # A title fills fewer cells than the rows below it.
    first = next((at for at, row in enumerate(top) if len(_filled(row)) >= usual), 0)
    for at, row in enumerate(top):
        known = [name for name in row if is_known(name)]
        both = len(known) > 1 and best_named(row, text_names) and best_named(row, label_names)
        may_be_header = at == first or (not table.usually_headerless and len(_filled(row)) > 1)
        # A headerless file may have a text such as 评论, but not next to a number.
        if both or (known and at <= first and may_be_header and not any(map(_is_number, row))):
            return at, True
    if usual == 1:
        at = next((at for at, row in enumerate(top) if any(map(is_known, row))), None)
        return (0, False) if at is None or table.usually_headerless else (at, True)
    row, below = rows[first], rows[first + 1 :]
    for at, value in enumerate(row):
        values = [text for other in below if (text := cell_text(cell(other, at)).strip())]
        if _is_number(value) or cell_text(value).strip() in values:
            break
        if len(values) > 1 and all(map(_is_number, values)):
            return first, True
    else:
        by_position = any(map(_is_number, wanted))
        if not table.usually_headerless and not by_position:
            return first, True
    # With no header, a short row at the top is data with an empty cell, unless it is too short.
    return sum(1 for title in rows[:first] if len(title) < usual), False


class _Columns:
    """Chooses among a table's columns from their names and their first values."""

    def __init__(self, table: Table, given: DataFile) -> None:
        self._table, self._given = table, given
        self.skip, self.width = 0, 0
        self.header: list[Any] | None = None
        self._names: dict[Column, str]
        self._named = isinstance(table.sample[0], dict)
        if self._named:
            self._names = {key: str(key) for record in table.sample for key in record}
        else:
            at, self._named = _find_header(table, given)
            self.skip = at + self._named
            first = list(table.sample[at])
            if self._named:
                self.header = first
                self._names = {n: cell_text(name).strip() for n, name in enumerate(first)}
            else:
                used = {n for row in table.sample[at:] for n in _filled(row) if n < len(first)}
                self._names = {n: str(n + 1) for n in sorted(used) or [0]}
            self.width = len(first)
        if len(table.sample) <= self.skip:
            raise ZhadvError(f"{table.name} has a header but no rows.")

    def text(self) -> Column:
        if self._given.text_column is not None:
            return self._find(self._given.text_column, "--text-column")
        found = self._usual(TEXT) or self._others(*self._usual(LABEL), *self._given_labels())
        if not self._named and len(found) == 2:
            found = [max(found, key=self._likeness_to_text)]
        if len(found) != 1:
            raise self._unclear("Cannot tell which column holds the text", "--text-column")
        return found[0]

    def label(self, text: Column, required: bool) -> tuple[labels.LabelReader | None, bool]:
        """How to read a record's label, and whether the data is multi-label."""
        found = self._given_labels() or self._guess_labels(text, required)
        if text in found:
            raise ZhadvError(f"{self._table.name}: the text and the label are the same column.")
        if not found:
            if required:
                problem = "Labels are needed, and no column clearly holds them"
                raise self._unclear(problem, "--label-column")
            return None, False
        if len(found) > 1:
            return labels.label_flags({self._names[at]: at for at in found}), True
        if isinstance(self._given.label_column, tuple) or labels.holds_lists(self._values(*found)):
            return labels.label_list(found[0]), True
        return labels.one_label(found[0]), False

    def _given_labels(self) -> list[Column]:
        given = self._given.label_column
        names = [given] if isinstance(given, str) else given or []
        return [self._find(name, "--label-column") for name in names]

    def _guess_labels(self, text: Column, required: bool) -> list[Column]:
        if usual := [at for at in self._usual(LABEL) if at != text]:
            return usual if len(usual) == 1 else []
        others = self._others(text)
        flags = [at for at in others if labels.holds_flags(self._values(at))]
        if self._named and len(flags) > 1:
            listed = ", ".join(self._names[at] for at in flags)
            logger.info("%s: reading the 0/1 columns %s as labels.", self._table.name, listed)
            return flags
        if len(others) != 1:
            return []
        # Where labels are optional, a second column is one only if its values repeat.
        values = [cell_text(value) for value in self._values(others[0])]
        return others if required or len(set(values)) <= max(len(values) // 2, 20) else []

    def _find(self, name: str, option: str) -> Column:
        name = str(name).strip()
        found = (
            [at for at, other in self._names.items() if other == name]
            or [at for at, other in self._names.items() if folded(other) == folded(name) != ""]
            or [at for n, at in enumerate(self._names, 1) if self._named and str(n) == name]
        )
        if len(found) != 1:
            count = "more than one column" if found else "no column"
            raise self._unclear(f"There is {count} named {name!r}", option)
        return found[0]

    def _usual(self, ranks: Ranks) -> list[Column]:
        columns = list(self._names)
        return [columns[at] for at in best_named(list(self._names.values()), ranks)]

    def _others(self, *taken: Column) -> list[Column]:
        names = self._names.items()
        return [at for at, name in names if at not in taken and folded(name) not in ROW_NUMBER]

    def _values(self, column: Column) -> list[Any]:
        return [cell(record, column) for record in self._table.sample[self.skip :]]

    def _likeness_to_text(self, column: Column) -> tuple[bool, bool]:
        """Texts seldom repeat and are not numbers. On a tie the first column is the text."""
        values = [cell_text(value) for value in self._values(column)]
        return not all(map(_is_number, values)), len(set(values)) > max(len(values) // 2, 10)

    def _unclear(self, problem: str, option: str) -> ZhadvError:
        listed = ", ".join(name[:40] for name in list(self._names.values())[:50] if name)
        columns = "Its columns are" if self._named else "It has no header, so its columns are"
        return ZhadvError(f"{self._table.name}: {problem}. {columns}: {listed}. Give {option}.")
