"""A review: the successes to read, the marks that come back, and the bans that follow from them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from zhadv.auditing.findings import Findings
from zhadv.auditing.keys import KEY_PATTERN, disguise_key
from zhadv.auditing.trials import counted_runs
from zhadv.core.edits import Edit, edited_span
from zhadv.core.errors import ZhadvError
from zhadv.core.record import Record
from zhadv.core.rows import label_names
from zhadv.core.text import Document
from zhadv.data.cells import cell_text
from zhadv.data.marks import MARK_COLUMN, MarkReader
from zhadv.data.named_rows import named_rows
from zhadv.data.table import Table

#: The sheet's columns, with their widths in characters.
COLUMNS = {
    **{"row": 7, "label": 10, "text": 50, "disguised": 50, MARK_COLUMN: 18},
    **{"edits": 30, "given": 10, "strategies": 20, "victims": 20, "key": 20},
}


@dataclass
class Success:
    record: Record
    #: The victims that this text breaks.
    victims: dict[str, None] = field(default_factory=dict)


def distinct_successes(findings: Iterable[Findings]) -> dict[str, Success]:
    """By key, each text that counts against a victim: row by row, the smallest change first.

    The rows of the gated classes come first, since only they can change the verdict.
    """
    found: dict[str, Success] = {}
    gated: set[str] = set()
    for each in findings:
        gated.update(each.figures["gated"] or ())
        for file in counted_runs(each.raw_files, each.figures["rate"] or 0):
            for record in file.records():
                if record["status"] == "success":
                    success = found.setdefault(disguise_key(record), Success(record))
                    success.victims[each.figures["victim"] or ""] = None
    return dict(sorted(found.items(), key=lambda item: _place(item[1].record, gated)))


def _place(record: Record, gated: set[str]) -> tuple[bool, int, int, int]:
    outside = gated.isdisjoint(label_names(record["label"]))
    return outside, record["id"], record["cost"], len(record["adversarial"])


def sheet_rows(
    successes: Mapping[str, Success], marks: Mapping[str, bool], per_row: int | None
) -> Iterator[dict[str, Any]]:
    """With `per_row`, a text that was rejected gives its place to the row's next one."""
    shown: defaultdict[int, int] = defaultdict(int)
    for key, success in successes.items():
        record = success.record
        if per_row and shown[record["id"]] >= per_row:
            continue
        shown[record["id"]] += not marks.get(key)
        yield {
            "row": record["id"],
            **as_pair(record),
            MARK_COLUMN: {True: "yes", False: "no", None: None}[marks.get(key)],
            "edits": "; ".join(f"{old} → {new}" for old, new in changed_words(record)),
            "given": ", ".join(label_names(record["after"] and record["after"]["label"])),
            "strategies": ", ".join(dict.fromkeys(edit["strategy"] for edit in record["edits"])),
            "victims": ", ".join(success.victims),
            "key": key,
        }


def as_pair(record: Record) -> dict[str, Any]:
    return {"label": record["label"], "text": record["text"], "disguised": record["adversarial"]}


def read_marks(table: Table) -> dict[str, bool]:
    """By key, whether each row's meaning changed. No other cell is read, so none can be spoilt."""
    marks: dict[str, bool] = {}
    reader = MarkReader(table)
    for number, row in named_rows(table, ("key", MARK_COLUMN)):
        key, changed = cell_text(row.get("key")).strip().lower(), reader.changed(number, row)
        if re.fullmatch(KEY_PATTERN, key):
            # Of two people's sheets joined together, one objection is enough.
            marks[key] = changed or marks.get(key, False)
        elif changed or key:
            raise table.error(
                number, f"the key is {key!r:.40}. Keep that column as it was written."
            )
    if not marks:
        raise ZhadvError(
            f"{table.name} holds no review. It needs a header with the columns key and "
            f"{MARK_COLUMN}, as `zhadv review --out` writes it."
        )
    return marks


def bans_from(rejected: Iterable[Record], accepted: Iterable[Record]) -> list[tuple[str, str]]:
    """Bans that rule out every `rejected` text, and spare the edits that were accepted."""
    harmless = {change for record in accepted for change in changed_words(record)}
    bans: dict[tuple[str, str], None] = {}
    changes = [(changed_words(record), record) for record in rejected]
    # A text with one edit shows which is at fault, and that explains the longer ones that have it.
    for words, record in sorted(changes, key=lambda item: len(item[0])):
        if bans.keys().isdisjoint(words):
            suspects = [change for change in words if change not in harmless]
            bans |= dict.fromkeys(suspects or [(record["text"], record["adversarial"])])
    return list(bans)


def changed_words(record: Record) -> list[tuple[str, str]]:
    """Each edited word, with what it became. Words that one edit touches are taken together."""
    text, document = record["text"], Document(record["text"], "word")
    groups: list[tuple[int, int, list[Edit]]] = []
    for edit in sorted(Edit(**each) for each in record["edits"]):
        start, end = _words_around(document, edit)
        edits = [edit]
        while groups and start < groups[-1][1]:
            first, last, earlier = groups.pop()
            start, end, edits = min(start, first), max(end, last), earlier + edits
        groups.append((start, end, edits))
    return [(text[a:b], edited_span(text, (a, b), edits=(), extra=edits)) for a, b, edits in groups]


def _words_around(document: Document, edit: Edit) -> tuple[int, int]:
    # An insertion or a deletion means little without the text on both sides of it.
    reach = not (document.text[edit.start : edit.end].strip() and edit.replacement.strip())
    first, last = max(edit.start - reach, 0), min(edit.end + reach, len(document.text)) - 1
    return document.spans[document.unit_at[first]][0], document.spans[document.unit_at[last]][1]
