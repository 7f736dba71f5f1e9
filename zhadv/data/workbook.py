"""A sheet of a workbook."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.data import column_names
from zhadv.data.cells import is_blank
from zhadv.data.table import MAX_TITLE_ROWS, Table


class SheetTable(Table):
    def __init__(self, path: Path, sheet: str, rows: list[list[Any]]) -> None:
        self.name = f"{path}, sheet {sheet}"
        self.sheet = sheet
        self._rows = rows

    def records(self) -> Iterator[tuple[int, list[Any]]]:
        for number, cells in enumerate(self._rows, 1):
            if not is_blank(cells):
                yield number, cells


def open_sheet(path: Path, wanted: str | None) -> SheetTable:
    """The wanted sheet, or else the only one that holds data."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if wanted is not None:
                names = [_find_sheet(path, names, str(wanted))]
            sheets = [
                SheetTable(path, name, sheet.to_python(skip_empty_area=False))
                for name in names
                for sheet in [book.get_sheet_by_name(name, load_merged_cells=False)]
            ]
    except CalamineError as error:
        raise ZhadvError(f"{path} is not a workbook that can be read: {error}") from error
    filled = [sheet for sheet in sheets if sheet.sample]
    candidates = [sheet for sheet in filled if _names_a_text_column(sheet)] or filled or sheets
    if len(candidates) != 1:
        listed = ", ".join(sheet.sheet for sheet in candidates)
        raise ZhadvError(f"{path} has several sheets: {listed}. Choose one with --sheet.")
    return candidates[0]


def _find_sheet(path: Path, names: list[str], wanted: str) -> str:
    choices = {str(n): name for n, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted not in choices:
        raise ZhadvError(f"{path}: {unknown_name('sheet', wanted, names)}")
    return choices[wanted]


def _names_a_text_column(sheet: SheetTable) -> bool:
    return any(
        column_names.best_named(list(row), column_names.TEXT)
        for row in sheet.sample[:MAX_TITLE_ROWS]
    )
