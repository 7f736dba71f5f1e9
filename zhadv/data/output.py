"""Writes rows in the format that the file's suffix names. A file appears only when it is whole."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import IO, Any

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.data.cells import cell_text, escape_formula
from zhadv.data.compression import format_suffix, writing
from zhadv.data.formats import PARQUET
from zhadv.data.parquet import write_parquet

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELL_LENGTH = 32_767
# Excel keeps this many digits of a number, and turns the rest into zeros.
_SHEET_DIGITS = 15
TABULAR = (".csv", ".tsv", ".xlsx")
_READ_ONLY = (".xls", ".xlsm", ".ods")
# What XML cannot carry, and what would read back as the workbook format's escape for it.
_NEEDS_SHEET_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# openpyxl does not mark a text of whitespace alone as one to preserve.
_TRIMMED = re.compile(r"[\x00-\x20]")
# With `default`, a sheet's dates become text.
to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


def write_records(path: PathLike | None, records: Iterable[Mapping[str, Any]]) -> None:
    """CSV, TSV, xlsx, Parquet or JSON by suffix, or else JSON Lines. No path means standard output.

    A table's columns are the first record's keys.
    """
    if path is None:
        _write_json_lines(sys.stdout, records)
    elif format_suffix(Path(path)) in TABULAR:
        write_table(Path(path), _under_header(records))
    elif format_suffix(Path(path)) in PARQUET:
        write_parquet(Path(path), records)
    elif format_suffix(Path(path)) in _READ_ONLY:
        raise ZhadvError(f"{path}: the only kind of workbook that can be written is .xlsx.")
    else:
        _write_json(Path(path), records)


def _under_header(records: Iterable[Mapping[str, Any]]) -> Iterator[list[Any]]:
    header: list[str] = []
    for record in records:
        if not header:
            header = list(record)
            yield header
        if extra := record.keys() - header:
            raise ValueError(f"The first record has no column for {sorted(extra)}.")
        yield [record.get(key) for key in header]


def _write_json_lines(file: IO[str], records: Iterable[Mapping[str, Any]]) -> None:
    for record in records:
        file.write(to_json(record) + "\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Lines that are ready, each with its ending."""
    with writing(path) as draft, _create(draft) as file:
        file.writelines(lines)


def _create(path: Path, encoding: str = "utf-8") -> IO[str]:
    # A lone surrogate in a column that is only carried along is written as JSON escapes it.
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


def _write_json(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    with writing(path) as draft, _create(draft) as file:
        if format_suffix(path) != ".json":
            _write_json_lines(file, records)
            return
        file.write("[")
        for at, record in enumerate(records):
            file.write((",\n" if at else "\n") + to_json(record))
        file.write("\n]\n")


def write_table(
    path: Path,
    rows: Iterable[Iterable[Any]],
    delimiter: str | None = None,
    widths: Sequence[int] = (),
) -> None:
    """With the columns' `widths`, a workbook is laid out for reading by hand."""
    suffix = format_suffix(path)
    if suffix == ".xlsx":
        _write_sheet(path, rows, widths)
        return
    for_spreadsheets = suffix in TABULAR
    to_text = (lambda value: escape_formula(cell_text(value))) if for_spreadsheets else cell_text
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    encoding = "utf-8-sig" if for_spreadsheets else "utf-8"
    with writing(path) as draft, _create(draft, encoding) as file:
        writer = csv.writer(file, delimiter=delimiter or ("," if suffix == ".csv" else "\t"))
        writer.writerows(map(to_text, row) for row in rows)


def write_plain(
    path: Path, rows: Iterable[Iterable[Any]], delimiter: str | None, split_once: bool = False
) -> None:
    """Cells with no quoting. If lines are `split_once`, a text may hold the delimiter."""
    with writing(path) as draft, _create(draft) as file:
        for number, row in enumerate(rows, 1):
            cells = list(map(cell_text, row))
            line = (delimiter or "").join(cells)
            splits_wrongly = delimiter and not split_once and line.split(delimiter) != cells
            if splits_wrongly or "\r" in line or "\n" in line:
                raise ZhadvError(
                    f"{path}, line {number}: plain text cannot hold its delimiter or a line break "
                    "inside a cell. Write .csv or .jsonl instead."
                )
            file.write(line + "\n")


def _sheet_holds(value: Any) -> bool:
    """Whether a sheet keeps this value exactly without making it text."""
    if isinstance(value, int):
        return abs(value) < 10**_SHEET_DIGITS
    if isinstance(value, date | time | timedelta):
        return getattr(value, "tzinfo", None) is None
    return value is None or (isinstance(value, float) and abs(value) < 10**_SHEET_DIGITS)


def _write_sheet(path: Path, rows: Iterable[Iterable[Any]], widths: Sequence[int]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet(), Alignment(wrap_text=True)
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.freeze_panes = "A2"

    def too_big(number: int, limit: str) -> ZhadvError:
        return ZhadvError(f"{path}, row {number}: {limit}. Write .csv or .jsonl instead.")

    def to_cell(value: Any, number: int) -> Any:
        if _sheet_holds(value):
            return value
        text = cell_text(value).encode(errors="backslashreplace").decode()
        units = len(text.encode("utf-16-le")) // 2  # as Excel counts: an emoji is two
        unsafe = _TRIMMED if text.isspace() else _NEEDS_SHEET_ESCAPE
        text = unsafe.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
        if max(units, len(text)) > MAX_SHEET_CELL_LENGTH:
            raise too_big(number, f"a cell holds at most {MAX_SHEET_CELL_LENGTH:,} characters")
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"  # or openpyxl stores "=1+1" as a formula, and "#N/A" as an error
        if widths:
            typed.alignment = wrapped
            # Without the prefix, clicking into the cell would make it a formula.
            typed.quotePrefix = escape_formula(text) != text
        return typed

    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_SHEET_ROWS:
                raise too_big(number, f"a sheet holds at most {MAX_SHEET_ROWS:,} rows")
            sheet.append([to_cell(value, number) for value in row])
    finally:
        sheet.close()
    with writing(path) as draft:
        book.save(draft)
