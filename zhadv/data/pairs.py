"""Reads `--pairs`: a table with the columns `text` and `disguised`, and perhaps `label`."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.pairs import Pair
from zhadv.core.rows import MAX_TEXT_LENGTH
from zhadv.core.source import DataFile
from zhadv.data.cells import cell_text
from zhadv.data.formats import open_table
from zhadv.data.frames import as_items
from zhadv.data.json_tables import MemoryTable
from zhadv.data.labels import label_name
from zhadv.data.marks import MarkReader
from zhadv.data.named_rows import named_rows
from zhadv.data.table import Table
from zhadv.data.text_file import has_surrogate

#: In characters. Aligning the two sides takes time that grows with the square of this.
MAX_PAIR_LENGTH = 5_000
#: Padding can make a text three times as long.
MAX_SCORED_LENGTH = 3 * MAX_TEXT_LENGTH + 2
_NEEDED = ("text", "disguised")

PairSource = DataFile | PathLike | Iterable[Sequence[str | None]]


def read_pairs(source: PairSource | None, *, exact: bool = False) -> list[Pair]:
    """The pairs of a file in any table format, or of (text, disguised) items in memory.

    Pairs to score a model on are `exact`: they keep their outer spaces, and may be long. In a
    review's sheet, the rows whose meaning changed are left out.

    Example:
        read_pairs([("微信", "vx")])  # [Pair("微信", "vx", None)]
    """
    if source is None:
        return []
    table = _opened(source)
    if not (pairs := _pairs(table, exact)) and not table.in_memory:
        raise ZhadvError(
            f"{table.name} holds no pairs. It needs a header with the columns text and disguised, "
            "and a row for each disguise."
        )
    return pairs


def read_bans(source: PairSource) -> list[tuple[str, str]]:
    """The edits never to make, for `bans` in any settings. The file has the form of `--pairs`.

    Example:
        AuditSettings(bans=read_bans("bans.csv"))
    """
    table = _opened(source)
    # A review that rejected nothing writes the header alone.
    pairs = [] if table.sample == [list(_NEEDED)] else read_pairs(source, exact=True)
    bans = [(pair.text, pair.disguised) for pair in pairs]
    # An outer space may be part of the disguise, or may have been typed after the comma.
    trimmed = ((text.strip(), form.strip()) for text, form in bans)
    return list(dict.fromkeys([*bans, *(ban for ban in trimmed if ban[0] != ban[1])]))


def _opened(source: PairSource) -> Table:
    if isinstance(source, DataFile | str | os.PathLike):
        return open_table(source if isinstance(source, DataFile) else DataFile(source))
    return MemoryTable("the given pairs", as_items(source))


def _pairs(table: Table, exact: bool) -> list[Pair]:
    pairs, marks = [], MarkReader(table)
    for number, row in named_rows(table, _NEEDED, Pair._fields):
        try:
            if not marks.changed(number, row):
                pairs.append(_pair(row, exact))
        except ValueError as error:
            raise table.error(number, error) from None
    return pairs


def _pair(row: dict[str, Any], exact: bool) -> Pair:
    sides, limit = [], MAX_SCORED_LENGTH if exact else MAX_PAIR_LENGTH
    for name in _NEEDED:
        if isinstance(value := row.get(name), list | tuple | dict | bytes):
            raise ValueError(f"{name} is a {type(value).__name__}, not a string.")
        if not (side := cell_text(value)).strip():
            raise ValueError(f"{name} is missing.")
        if len(side := side if exact else side.strip()) > limit:
            raise ValueError(f"{name} is past the limit of {limit:,} characters.")
        if has_surrogate(side):
            raise ValueError(f"{name} holds half of a character (a lone surrogate). Remove it.")
        sides.append(side)
    return Pair(sides[0], sides[1], label_name(row.get("label")) or None)
