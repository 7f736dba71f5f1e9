"""JSON Lines, JSON, and Python values: items that are objects, pairs or bare texts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.data.cells import is_blank
from zhadv.data.compression import format_suffix
from zhadv.data.table import Cells, Table
from zhadv.data.text_file import TextFile

_NO_LIMIT = -1
_raw_decode = json.JSONDecoder().raw_decode


class ItemTable(Table):
    unit = "item"
    usually_headerless = True

    def __init__(self, name: str, items: Sequence[Any] = ()) -> None:
        self.name = name
        self._items = items

    def _numbered_items(self) -> Iterable[tuple[int, Any]]:
        return enumerate(self._items, 1)

    def records(self) -> Iterator[tuple[int, Cells]]:
        shape = None
        for number, item in self._numbered_items():
            record: Cells
            if isinstance(item, dict):
                # A lone field that is empty is an empty text, not a blank row.
                if len(item) != 1 and not self.in_memory and is_blank(item.values()):
                    continue
                record = item
            elif isinstance(item, list | tuple):
                record = list(item)
            elif isinstance(item, str):
                record = [item]
            else:
                raise self.error(number, "expected an object, a text, or a text and its label.")
            shape = shape or type(record)
            if type(record) is not shape:
                raise self.error(number, "objects are mixed with other kinds of item.")
            yield number, record


class MemoryTable(ItemTable):
    """Every item keeps its place, so that results line up with the caller's rows."""

    in_memory = True


class JsonLinesTable(ItemTable):
    unit = "line"

    def __init__(self, file: TextFile) -> None:
        super().__init__(str(file.path))
        self._file = file

    def _numbered_items(self) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(self._file.lines(), 1):
            if not line.isspace():
                yield number, _parse(line.rstrip("\r\n"), self.name, number)


def _is_json_lines(head: list[str], suffix: str) -> bool:
    """Each format is often saved under the other's suffix."""
    if suffix == ".json":
        return len(head) == 2 and head[0].startswith("{") and head[0].endswith("}")
    return head[0] != "[" and not head[0].startswith("[{")


def open_json(file: TextFile) -> ItemTable:
    """A list of items, an object that holds one such list, or JSON Lines."""
    path = file.path
    suffix = format_suffix(path)
    lines = file.lines(_NO_LIMIT) if suffix == ".json" else file.lines()
    head = [line.strip() for line in islice(filter(str.strip, lines), 2)]
    if not head or _is_json_lines(head, suffix):
        return JsonLinesTable(file)
    document = _parse("".join(file.lines(_NO_LIMIT)), str(path), 1)
    if isinstance(document, dict):
        lists = [
            value
            for value in document.values()
            if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        if len(lists) > 1:
            raise ZhadvError(f"{path} holds several lists of rows. Put each in a file of its own.")
        document = lists[0] if lists else [document]
    if not isinstance(document, list):
        raise ZhadvError(f"{path} holds no list of rows.")
    return ItemTable(str(path), document)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        # Twice as quick as `loads`, which still handles outer white space and extra data.
        if text.startswith("{") and (found := _raw_decode(text))[1] == len(text):
            return found[0]
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "nested too deeply, or a number is too long")
        raise ZhadvError(f"{name}, line {line}: not valid JSON ({cause}).") from error
