"""Reads a list of words, one on each line."""

import os
from collections.abc import Iterable
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.data.text_file import TextFile

WordSource = PathLike | Iterable[str]


def read_words(source: WordSource | None, *, may_be_empty: bool = False) -> list[str]:
    """The distinct words of a file, or of a list in memory, in their order.

    Example:
        read_words(["贷款", " 微信 ", "贷款"])  # ["贷款", "微信"]
    """
    is_file = isinstance(source, str | os.PathLike)
    if isinstance(source, str | os.PathLike):
        source = TextFile(path := Path(source)).lines()
    words: dict[str, None] = {}
    for line in () if source is None else source:
        if not isinstance(line, str):
            raise ZhadvError(f"Each word must be a string, and {line!r} is not.")
        # Published lists often give a category or a weight after a tab.
        words[line.strip().partition("\t")[0].strip()] = None
    words.pop("", None)
    if is_file and not (words or may_be_empty):
        raise ZhadvError(f"{path} holds no keywords. Write one on each line.")
    return list(words)
