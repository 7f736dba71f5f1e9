"""CSV, tab-separated text, and one text a line."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from pathlib import Path

from zhadv.core.rows import MAX_TEXT_LENGTH
from zhadv.data import column_names
from zhadv.data.cells import unguard
from zhadv.data.table import MAX_TITLE_ROWS, Table
from zhadv.data.text_file import TextFile

_SAMPLE_LINES = 200
_CELL = r'(?:"(?:[^"]|"")*+"|[^"\t\r\n]*+)'
# The sample may end inside a quoted cell.
_QUOTED_THROUGHOUT = re.compile(rf'(?:{_CELL}[\t\r\n])*+(?:{_CELL}|(?P<open>"(?:[^"]|"")*+))')


class DelimitedTable(Table):
    unit = "line"

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._file = TextFile(path)
        head = list(islice(filter(str.strip, self._file.lines()), _SAMPLE_LINES))
        self.suffix = suffix = path.suffix.lower()
        #: None where each line is one text.
        self.delimiter = _delimiter(head, suffix)
        self.usually_headerless = self.delimiter in ("\t", None)
        # The form that zhadv writes, with formulas guarded.
        self._guarded = (
            suffix in (".csv", ".tsv") and self._file.has_bom and self._file.encoding == "utf-8"
        )
        #: Whether quote marks enclose cells, as in CSV, or belong to the text.
        self.quoted = (
            self._tabs_are_quoted(head) if self.delimiter == "\t" else bool(self.delimiter)
        )
        # Typed by hand as `text, label`: the spaces belong to the delimiter.
        self._spaced = any(
            _names_text_and_label(row) and all(name.startswith(" ") for name in row[1:])
            for row in _split(head[:MAX_TITLE_ROWS], self.delimiter or ",")
        )

    def records(self) -> Iterator[tuple[int, list[str]]]:
        for number, cells in self._quoted_rows() if self.quoted else self._plain_rows():
            joined = "".join(cells)
            if joined and not joined.isspace():
                yield (
                    number,
                    list(map(unguard, cells)) if self._guarded and "'" in joined else cells,
                )

    def _plain_rows(self) -> Iterator[tuple[int, list[str]]]:
        for number, line in enumerate(self._file.lines(), 1):
            yield number, line.rstrip("\r\n").split(self.delimiter or "\n")

    def _quoted_rows(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            self._file.lines(),
            delimiter=self.delimiter or ",",
            skipinitialspace=self._spaced,
            strict=True,
        )
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            cause = (
                "a cell opens with a quote mark that is not closed where the cell ends. Put the "
                "whole cell in quotes, and double each quote mark inside it."
            )
            if "field limit" in str(error):
                too_long = f"a cell is longer than the limit of {MAX_TEXT_LENGTH:,} characters"
                cause = f"{too_long}." if reader.line_num == start else f"{too_long}, or {cause}"
            raise self.error(start, cause) from error

    def _tabs_are_quoted(self, head: list[str]) -> bool:
        """Spreadsheets and pandas quote tab-separated cells; most Chinese corpora do not.

        The marks are taken for quoting only where they are well formed and there was a need.
        """
        from_first_quote = dropwhile(lambda line: '"' not in line, self._file.lines())
        lines = list(islice(filter(str.strip, from_first_quote), _SAMPLE_LINES))
        match = _QUOTED_THROUGHOUT.fullmatch("".join(lines))
        if not lines or not match or (match["open"] and len(lines) < _SAMPLE_LINES):
            return False
        [(usual_tabs, _)] = Counter(line.count("\t") for line in head).most_common(1)
        holds_tab_or_break = any(line.count("\t") != usual_tabs for line in lines)
        if self._guarded or holds_tab_or_break:
            return True
        cells = [cell for line in lines for cell in line.rstrip("\r\n").split("\t")]
        if any(cell.count('"') % 2 for cell in cells):
            return False
        needed = any(cell.startswith('"') and ('""' in cell or "," in cell) for cell in cells)
        return needed or (len(lines) > 1 and all('"' in line for line in lines))


def _delimiter(head: list[str], suffix: str) -> str | None:
    """The delimiter that reveals a header, or else the one that splits most lines alike."""
    usual = ",;\t" if suffix == ".csv" else "\t"
    tried = {delimiter: _split(head, delimiter) for delimiter in dict.fromkeys(usual + ",;|")}
    for delimiter, rows in tried.items():
        if any(map(_names_text_and_label, rows[:MAX_TITLE_ROWS])):
            return delimiter
    for delimiter in usual:
        if any(column_names.best_named(row, column_names.TEXT) for row in tried[delimiter][:1]):
            return delimiter if suffix != ".txt" or len(tried[delimiter][0]) > 1 else None
    delimiter = max(usual, key=lambda delimiter: _lines_alike(tried[delimiter]))
    if 2 * _lines_alike(tried[delimiter]) >= len(tried[delimiter]):
        return delimiter
    return usual[0] if suffix in (".csv", ".tsv") else None


def _split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    if delimiter == "\t":
        return [line.split("\t") for line in lines]
    rows: list[list[str]] = []
    with suppress(csv.Error):  # reported, with its line, when the rows are read
        rows.extend(csv.reader(lines, delimiter=delimiter))
    return rows


def _names_text_and_label(row: list[str]) -> bool:
    return all(column_names.best_named(row, r) for r in (column_names.TEXT, column_names.LABEL))


def _lines_alike(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
