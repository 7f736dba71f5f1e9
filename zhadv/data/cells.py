"""A cell's value as text, and keeping a spreadsheet from running that text as a formula."""

import json
import re
from collections.abc import Iterable
from typing import Any

# A text that already starts with apostrophes matches too, so that unescaping is exact.
# A plain number is not a formula, and the label -1 must stay -1.
_FORMULA = re.compile(r"'*(?![+-]?\d+(\.\d+)?\Z)\s*[=+\-@]")


def cell_text(value: Any) -> str:
    """Workbooks hold the number 1 as 1.0, and pandas writes a missing value as NaN."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def is_blank(cells: Iterable[Any]) -> bool:
    return not any(map(str.strip, map(cell_text, cells)))


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
