"""Reads a list of words: one per line, or the first column of a table."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.source import DataFile
from zhadv.data.cells import cell_text
from zhadv.data.column_names import folded
from zhadv.data.compression import format_suffix
from zhadv.data.formats import WORKBOOKS, open_table
from zhadv.data.text_file import TextFile

WordSource = PathLike | Iterable[str]

logger = logging.getLogger("zhadv")

#: In a table's first row, one of these names the column of words.
HEADERS = (
    *("word", "words", "keyword", "keywords", "term", "phrase", "text"),
    *("词", "词语", "词条", "短语", "关键词", "关键字", "敏感词", "屏蔽词", "违禁词"),
    *("關鍵詞", "關鍵字", "敏感詞"),
)
_SEPARATOR = re.compile("[,，、;；|]")


def read_words(source: WordSource | None, *, may_be_empty: bool = False) -> list[str]:
    """The distinct words of a file, or of a list in memory, in their order.

    Example:
        read_words(["贷款", " 微信 ", "贷款"])  # ["贷款", "微信"]
    """
    if not isinstance(source, str | os.PathLike):
        return _distinct(() if source is None else source)
    path = Path(source)
    is_table = format_suffix(path) in (".csv", *WORKBOOKS)
    words = _distinct(_column(path) if is_table else TextFile(path).lines())
    if not (words or may_be_empty):
        raise ZhadvError(f"{path} holds no keywords. Write one on each line.")
    if 2 * len(joined := [*filter(_SEPARATOR.search, words)]) > len(words):
        note = "Most entries of %s hold a separator, as in %.30r. Each is read as one word."
        logger.warning(note, path, joined[0])
    return words


def _distinct(lines: Iterable[str]) -> list[str]:
    words: dict[str, None] = {}
    for line in lines:
        if not isinstance(line, str):
            raise ZhadvError(f"Each word must be a string, and {line!r} is not.")
        # Published lists often give a category or a weight after a tab.
        words[line.strip().partition("\t")[0].strip()] = None
    words.pop("", None)
    return list(words)


def _column(path: Path) -> Iterator[str]:
    """The column under a usual header, or else the first."""
    rows = [[*map(cell_text, record)] for _, record in open_table(DataFile(path)).records()]
    named = [at for at, name in enumerate(rows[0] if rows else ()) if folded(name) in HEADERS]
    if not named and rows and len(filled := [*filter(str.strip, rows[0])]) > 1:
        logger.info("%s: reading the words from the column of %.30r.", path, filled[0])
    column = named[0] if named else 0
    return (row[column] for row in rows[bool(named) :] if column < len(row))
