"""A dataset: checked rows, streamed from a file or from memory."""

import hashlib
import logging
import os
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import MAX_CLASSES, MAX_TEXT_LENGTH, Corpus, Label, Row, label_names
from zhadv.core.source import DataFile, Source
from zhadv.data import labels
from zhadv.data.cells import cell_text, is_blank
from zhadv.data.column_names import folded
from zhadv.data.formats import open_table
from zhadv.data.frames import as_items
from zhadv.data.json_tables import MemoryTable
from zhadv.data.layout import Layout, find_layout
from zhadv.data.table import Cells, Table, cell
from zhadv.data.text_file import has_surrogate

logger = logging.getLogger("zhadv")

_HALF_CHARACTER = "holds half of a character (a lone surrogate such as \\ud83d). Remove it."

#: The name of rows that come from no file.
IN_MEMORY = "the given data"


@dataclass(frozen=True)
class Profile:
    rows: int
    #: The count of rows for each label, sorted by name.
    classes: dict[str, int]
    multi_label: bool
    #: SHA-256 of the texts and labels, whatever the format that they came in.
    digest: str
    #: Each text's `hash`, to find rows that two datasets share without reading them again.
    hashes: Sequence[int] = field(compare=False, repr=False)
    #: Labels that have a 0/1 column but no row. A victim may still answer with them.
    unused_labels: tuple[str, ...] = ()


class Dataset:
    def __init__(self, table: Table, layout: Layout, path: Path | None, labelled: bool) -> None:
        self.table = table
        self.layout = layout
        self.path = path
        self.name = path.name if path else table.name
        self._labelled = labelled

    def records(self) -> Iterator[tuple[int, Cells]]:
        """Every column of each row, with the number that the user can find the row by."""
        records = islice(self.table.records(), self.layout.skip, None)
        header = self.layout.header or []
        # In a lone column, a header looks the same as a text with that content.
        return self._without_header(records, header) if len(header) > 1 else records

    def _without_header(
        self, records: Iterator[tuple[int, Any]], header: list[Any]
    ) -> Iterator[tuple[int, Cells]]:
        """Files that were joined together have their header again among the rows."""
        names = list(filter(None, map(folded, header)))
        # One lookup of the first cell shows that most rows are not a header.
        starts = {
            mark + case(name)
            for name in map(cell_text, header)
            for mark, name in [("", name), ("\ufeff", name), ("\ufeff", f'"{name}"')]
            for case in (str, str.lower, str.upper, str.title)
        }
        for numbered in records:
            number, record = numbered
            if record[0] in starts:
                found = list(filter(None, map(folded, record)))
                if found == names:
                    continue
                if sorted(found) == sorted(names):
                    cause = "the header comes again, with its columns in another order."
                    raise self.table.error(number, cause)
            yield numbered

    def rows(self) -> Iterator[Row]:
        spellings = labels.Spellings(self._first_labels)
        classes: set[str] = set()
        read_label = self.layout.read_label or (lambda record: None)
        checked: dict[Label | None, Label | None] = {}
        for row_id, (number, record) in enumerate(self.records()):
            note = ""
            try:
                text = self.text_of(record)
                note = self.layout.label_note
                label = read_label(record)
                if label not in checked:
                    if len(checked) > MAX_CLASSES:  # sets of labels have no limit of their own
                        checked.clear()
                    checked[label] = self._checked(label, spellings, classes)
            except ValueError as error:
                raise self.table.error(number, f"{error}{note}") from None
            yield Row(row_id, text, checked[label])

    @cached_property
    def _first_labels(self) -> list[Label | None]:
        found: list[Label | None] = []
        if self.layout.read_label:
            with suppress(ValueError):  # reported, with its row, when the rows are read
                found.extend(map(self.layout.read_label, self.table.sample[self.layout.skip :]))
        return found

    def corpus(self) -> Corpus:
        """The rows that have a label. In multi-label data, an empty set of labels is one."""
        rows = [(text, label) for _, text, label in self.rows() if label is not None]
        return Corpus([text for text, _ in rows], [label for _, label in rows])

    @cached_property
    def profile(self) -> Profile:
        counts: Counter[Label | None] = Counter()
        digest, hashes = hashlib.sha256(), array("q")
        written = lru_cache(MAX_CLASSES)(ascii)
        for _, text, label in self.rows():
            counts[label] += 1
            hashes.append(hash(text))
            digest.update(f"{len(text)}:{text}{written(label)}".encode())
        classes: Counter[str] = Counter()
        for label, count in counts.items():
            classes.update(dict.fromkeys(label_names(label), count))
        by_name = dict(sorted(classes.items()))
        lone = [name for name, count in by_name.items() if count == 1]
        if 0 < len(lone) <= min(len(by_name) - len(lone), 5) and counts.total() > 2 * len(by_name):
            # Often a row of totals, a second header or a typing error.
            logger.warning("%s has only one row labelled %s.", self.name, " or ".join(lone))
        unused = tuple(name for name in self.layout.flags if name not in by_name)
        multi_label = self.layout.multi_label
        return Profile(counts.total(), by_name, multi_label, digest.hexdigest(), hashes, unused)

    def text_of(self, record: Cells) -> str:
        """The text in one of `records`. Raises `ValueError`, which `rows` reports with its row."""
        column, width = self.layout.text, self.layout.width
        if isinstance(record, dict):
            if column not in record:
                raise ValueError(f"there is no {column!r} field.")
        elif len(record) > width and not is_blank(record[width:]):
            raise ValueError(
                f"there are {len(record)} cells, where the table has {width}. Put a text "
                "that holds the delimiter in quotes."
            )
        text = cell(record, column)
        if not isinstance(text, str):
            if isinstance(text, list | tuple | dict | bytes):
                raise ValueError(f"the text is a {type(text).__name__}, not a string.")
            text = cell_text(text)
        if len(text) > MAX_TEXT_LENGTH:
            raise ValueError(
                f"the text has {len(text):,} characters, past the limit of {MAX_TEXT_LENGTH:,}."
            )
        if self.table.may_hold_surrogates and has_surrogate(text):
            raise ValueError(f"the text {_HALF_CHARACTER}")
        return text

    def _checked(
        self, label: Label | None, spellings: labels.Spellings, classes: set[str]
    ) -> Label | None:
        """The label in its usual spelling. Its names are added to `classes`."""
        if label is None:
            if self._labelled:
                raise ValueError("the label is missing.")
            return None
        names = sorted(set(map(spellings.usual, label_names(label))))
        if any(map(has_surrogate, names)):
            raise ValueError(f"the label {_HALF_CHARACTER}")
        classes.update(names)
        if len(classes) > MAX_CLASSES:
            raise ValueError(
                f"this label takes the count of classes past the limit of {MAX_CLASSES:,}. "
                "If the wrong column was read, give --label-column."
            )
        return names[0] if isinstance(label, str) else tuple(names)


def open_dataset(source: Source, *, labelled: bool = True) -> Dataset:
    """Find the format and the columns. Rows are checked as they are read.

    With `labelled=False`, the labels, or some of them, may be missing.

    Example:
        [row.text for row in open_dataset("test.csv").rows()]
    """
    if isinstance(source, str | os.PathLike):
        source = DataFile(source)
    if not isinstance(source, DataFile):
        return _in_memory(as_items(source), labelled)
    table = open_table(source)
    return Dataset(table, find_layout(table, source, labelled), Path(source.path), labelled)


def _in_memory(items: list, labelled: bool) -> Dataset:
    table = MemoryTable(IN_MEMORY, items)
    if not table.sample:
        raise ZhadvError("The given data has no rows.")
    if isinstance(table.sample[0], dict):
        return Dataset(table, find_layout(table, DataFile(""), labelled), None, labelled)
    rows = [row for _, row in table.records()]
    multi_label = any(isinstance(cell(row, 1), list | tuple) for row in rows)
    read_label = labels.label_list(1) if multi_label else labels.one_label(1)
    width = min(max(map(len, rows)), 2)
    return Dataset(table, Layout(0, read_label, multi_label, width=width), None, labelled)
