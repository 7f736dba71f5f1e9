"""Reads the column in which a person marks the texts whose meaning changed."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from zhadv.data.cells import cell_text
from zhadv.data.column_names import folded
from zhadv.data.table import Table

MARK_COLUMN = "meaning_changed"

_CROSSES = frozenset("x×✗✘❌")
_TICKS = frozenset("v✓✔√✅☑")
_YES = frozenset(("yes", "y", "1", "true", "changed", "是", "是的", "变", "变了", "改变", "變了"))
_NO = frozenset(("", "no", "n", "0", "false", "否", "不是", "没变", "未变", "不变", "沒變", "-"))
# Phones add it to a tick, to ask for the emoji form.
_EMOJI_SELECTOR = "\ufe0f"


class MarkReader:
    """A tick or a cross is a mark. A table that has both is ambiguous, and is refused."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._symbols: set[bool] = set()

    def changed(self, number: int, row: Mapping[str, Any]) -> bool:
        written = cell_text(row.get(folded(MARK_COLUMN)))
        mark = unicodedata.normalize("NFKC", written).replace(_EMOJI_SELECTOR, "").strip().lower()
        if mark in _TICKS | _CROSSES:
            self._symbols.add(mark in _TICKS)
            if len(self._symbols) == 1:
                return True
            cause = "has both ticks and crosses, so it is not clear which of them means yes"
        elif mark in _YES | _NO:
            return mark in _YES
        else:
            cause = f"holds {written!r:.40}"
        raise self._table.error(
            number,
            f"{MARK_COLUMN} {cause}. Write yes, 是 or x where the meaning changed, and leave the "
            "other cells empty. Notes can go in a new column.",
        )
