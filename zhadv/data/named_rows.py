"""Reads a table whose columns have fixed names."""

from collections.abc import Iterator, Sequence
from typing import Any

from zhadv.data.cells import cell_text, is_blank
from zhadv.data.column_names import folded
from zhadv.data.column_values import LONGEST_NAME
from zhadv.data.table import MAX_TITLE_ROWS, Table


def named_rows(
    table: Table, needed: Sequence[str], in_memory: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row under a header that has the `needed` columns, by their folded names.

    Rows in memory need no header: their columns are `in_memory`.
    """
    header, wanted = list(in_memory) if table.in_memory else [], set(map(folded, needed))
    for index, (number, record) in enumerate(table.records()):
        if isinstance(record, dict):
            yield number, {folded(name): value for name, value in record.items()}
        elif wanted <= set(names := [folded(cell_text(name)[:LONGEST_NAME]) for name in record]):
            # Files that were joined together have their header again among the rows.
            if any(names.count(name) > 1 for name in wanted):
                raise table.error(number, f"the header names {' or '.join(needed)} twice.")
            header = names
        elif not header:
            if index >= MAX_TITLE_ROWS:
                return
        elif not is_blank(record[len(header) :]):
            cause = "there are more cells than columns. Put a text that holds a comma in quotes."
            raise table.error(number, cause)
        else:
            yield number, dict(zip(header, record, strict=False))
