"""CSV, tab-separated text, and one text per line."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import MAX_TEXT_LENGTH
from zhadv.data import delimiters
from zhadv.data.cells import unescape_formula
from zhadv.data.compression import format_suffix
from zhadv.data.table import MAX_TITLE_ROWS, Table
from zhadv.data.text_file import TextFile

_SAMPLE_LINES = 200
_CELL = r'(?:"(?:[^"]|"")*+"|[^"\t\r\n]*+)'
# The sample may end inside a quoted cell.
_QUOTED_THROUGHOUT = re.compile(rf'(?:{_CELL}[\t\r\n])*+(?:{_CELL}|(?P<open>"(?:[^"]|"")*+))')


def first_lines(file: TextFile) -> list[str]:
    return list(islice(filter(str.strip, file.lines()), _SAMPLE_LINES))


class DelimitedTable(Table):
    unit = "line"
    may_hold_surrogates = False

    def __init__(self, file: TextFile, delimiter: str | None = None) -> None:
        self.name = str(file.path)
        self._file = file
        head = first_lines(file)
        self.suffix = suffix = format_suffix(file.path)
        #: None where each line is one text.
        self.delimiter = self._find_delimiter(head) if delimiter is None else delimiter or None
        #: Where the label is, 0 or -1, if texts hold the delimiter and lines are split once.
        self.label_side = self._label_side(head, delimiter) if delimiter else None
        self.usually_headerless = self.delimiter not in (",", ";", "|")
        # The form that zhadv writes, with formulas escaped.
        self._has_escaped_formulas = (
            suffix in (".csv", ".tsv") and self._file.has_bom and self._file.encoding == "utf-8"
        )
        #: Whether quote marks enclose cells, as in CSV, or belong to the text.
        self.quoted = False
        if self.delimiter and len(self.delimiter) == 1 and self.label_side is None:
            is_csv = self.delimiter in (",;" if delimiter else ",;|")
            self.quoted = is_csv or self._shows_quoting(head, self.delimiter)
        # Typed by hand as `text, label`: the spaces belong to the delimiter.
        self._spaced = any(
            delimiters.names_text_and_label(row) and all(name.startswith(" ") for name in row[1:])
            for row in delimiters.split(head[:MAX_TITLE_ROWS], self.delimiter or ",")
        )

    def _find_delimiter(self, head: list[str]) -> str | None:
        delimiter = delimiters.find_delimiter(head, self.suffix)
        if mark := delimiters.overlooked_delimiter(head, delimiter):
            shown = mark.encode("unicode_escape").decode()
            raise ZhadvError(
                f'{self.name}: its lines seem to hold several cells. Give --delimiter "{shown}" '
                "if they do, or --delimiter none if each line is one text."
            )
        return delimiter

    def _label_side(self, head: list[str], delimiter: str) -> int | None:
        widths = {len(row) for row in delimiters.split(head, delimiter)}
        if len(widths) < 2 or (min(widths) != 2 and delimiter != " "):
            return None
        if delimiter in (",", ";") and any(
            line[0] == '"' or f'{delimiter}"' in line for line in head
        ):
            return None  # CSV, where a text that holds the delimiter must be quoted
        return delimiters.label_side(head, delimiter)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        for number, cells in self._quoted_rows() if self.quoted else self._plain_rows():
            joined = "".join(cells)
            if joined and not joined.isspace():
                is_escaped = self._has_escaped_formulas and "'" in joined
                yield number, list(map(unescape_formula, cells)) if is_escaped else cells

    def _plain_rows(self) -> Iterator[tuple[int, list[str]]]:
        split = str.rsplit if self.label_side == -1 else str.split
        delimiter, times = self.delimiter or "\n", -1 if self.label_side is None else 1
        for number, line in enumerate(self._file.lines(), 1):
            yield number, split(line.rstrip("\r\n"), delimiter, times)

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

    def _shows_quoting(self, head: list[str], delimiter: str) -> bool:
        """Spreadsheets and pandas quote tab-separated cells; most Chinese corpora do not.

        The marks are taken for quoting only where they are well formed and there was a need.
        """
        from_first_quote = dropwhile(lambda line: '"' not in line, self._file.lines())
        lines = list(islice(filter(str.strip, from_first_quote), _SAMPLE_LINES))
        if delimiter != "\t":  # any other single character is judged as a tab would be
            as_tab = str.maketrans(delimiter + "\t", "\t" + delimiter)
            head, lines = ([line.translate(as_tab) for line in part] for part in (head, lines))
        match = _QUOTED_THROUGHOUT.fullmatch("".join(lines))
        if not lines or not match or (match["open"] and len(lines) < _SAMPLE_LINES):
            return False
        [(usual_tabs, _)] = Counter(line.count("\t") for line in head).most_common(1)
        holds_tab_or_break = any(line.count("\t") != usual_tabs for line in lines)
        if self._has_escaped_formulas or holds_tab_or_break:
            return True
        cells = [cell for line in lines for cell in line.rstrip("\r\n").split("\t")]
        if any(cell.count('"') % 2 for cell in cells):
            return False
        needed = any(cell.startswith('"') and ('""' in cell or "," in cell) for cell in cells)
        return needed or (len(lines) > 1 and all('"' in line for line in lines))
