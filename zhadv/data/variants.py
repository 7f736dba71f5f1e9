"""Writes a dataset again with other texts, keeping its format and its other columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee
from pathlib import Path
from typing import Any
from uuid import uuid4

from zhadv.core.files import PathLike, refuse_to_overwrite
from zhadv.data.cells import cell_text
from zhadv.data.compression import format_suffix
from zhadv.data.dataset import Dataset
from zhadv.data.delimited import DelimitedTable
from zhadv.data.fasttext import FastTextTable, fasttext_line
from zhadv.data.formats import PARQUET
from zhadv.data.output import TABULAR, to_json, write_lines, write_plain, write_records, write_table
from zhadv.data.parquet import ParquetTable, write_parquet
from zhadv.data.table import Cells


def write_variants(
    dataset: Dataset, path: PathLike | None, rows: Iterable[tuple[Cells, Sequence[str]]]
) -> None:
    """For each of the dataset's records in `rows`, write a copy with each of its texts.

    Under the input's own suffix, the copy keeps its delimiter, its quoting and its header.
    """
    table, records = dataset.table, _with_texts(dataset, rows)
    if path is None:
        return write_records(None, _as_objects(dataset, records))
    path = Path(path)
    refuse_to_overwrite(path, [dataset.path])
    suffix = format_suffix(path)
    if isinstance(table, DelimitedTable) and suffix == table.suffix:
        lines = _as_lines(dataset, records, dataset.layout.header)
        if table.quoted:
            return write_table(path, lines, table.delimiter)
        return write_plain(path, lines, table.delimiter, table.label_side is not None)
    if isinstance(table, FastTextTable) and suffix in (".txt", format_suffix(Path(table.name))):
        return write_plain(path, ([fasttext_line(r)] for r in _as_objects(dataset, records)), None)
    if isinstance(table, ParquetTable) and suffix in PARQUET:
        return write_parquet(path, _as_objects(dataset, records), table.types)
    if suffix in TABULAR:
        return write_table(path, _as_lines(dataset, records, _column_names(dataset)))
    if suffix == ".txt":
        names = _column_names(dataset)
        if len(names) == 1:
            return write_plain(path, _as_lines(dataset, records, None), None)
        return write_table(path, _as_lines(dataset, records, names))
    if suffix == ".jsonl":
        return write_lines(path, _json_lines(dataset, rows))
    return write_records(path, _as_objects(dataset, records))


def _json_lines(dataset: Dataset, rows: Iterable[tuple[Cells, Sequence[str]]]) -> Iterator[str]:
    """Encoding takes as long as drawing, so a record is encoded once, with a mark for its text."""
    mark, (rows, again) = uuid4().hex, tee(rows)
    marked = _as_objects(dataset, _with_texts(dataset, ((record, [mark]) for record, _ in again)))
    for record, (_, texts) in zip(marked, rows, strict=True):
        head, tail = to_json(record).split(f'"{mark}"')
        yield "".join([f"{head}{to_json(text)}{tail}\n" for text in texts])


def _with_texts(dataset: Dataset, rows: Iterable[tuple[Cells, Sequence[str]]]) -> Iterator[Cells]:
    at: Any = dataset.layout.text
    for record, texts in rows:
        if isinstance(record, list):
            record = record + [""] * (at + 1 - len(record))
        for text in texts:
            copy = record.copy()
            copy[at] = text
            yield copy


def _column_names(dataset: Dataset) -> list[str]:
    """A distinct name for every column, whether or not the input has a header."""
    layout = dataset.layout
    if isinstance(layout.text, str):
        return list(dict.fromkeys(key for _, record in dataset.records() for key in record))
    if layout.header:
        names = [cell_text(name).strip() for name in layout.header]
    else:
        other = "label" if layout.width == 2 else ""
        names = ["text" if at == layout.text else other for at in range(layout.width)]
    return [
        name if name and name not in names[:at] else f"column{at + 1}"
        for at, name in enumerate(names)
    ]


def _as_objects(dataset: Dataset, records: Iterable[Cells]) -> Iterator[Mapping[str, Any]]:
    names: list[str] = []
    for record in records:
        if isinstance(record, dict):
            yield record
        else:
            names = names or _column_names(dataset)
            yield dict(zip(names, record, strict=False))


def _as_lines(
    dataset: Dataset, records: Iterable[Cells], header: list[Any] | None
) -> Iterator[list[Any]]:
    if header:
        yield header
    for record in records:
        if isinstance(record, dict):
            yield [record.get(name) for name in header or [str(dataset.layout.text)]]
        else:
            yield record
