"""Scores a victim on the user's real disguises."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

import numpy as np

from zhadv.auditing.estimates import ClassResult, Estimate, proportion
from zhadv.auditing.results import MissedPair, PairResults
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.pairs import Pair
from zhadv.core.record import EditRecord, Record
from zhadv.core.rows import Label, label_names
from zhadv.engine.batching import Oracle
from zhadv.engine.rows import score_records

# Enough to see what kind of disguise gets through.
MISSED_PAIRS_KEPT = 20
# In characters. Aligning takes time that grows with the square of the length.
LONGEST_ALIGNED = 500
# Stands in for a missing label, because a record with none is not asked about.
_ANY_LABEL = ""


def pair_records(pairs: Iterable[Pair], *, multi_label: bool = False) -> list[Record]:
    """Records that are ready to be scored. A pair's several labels are a JSON list."""
    pairs = list(pairs)
    labels = [_label(pair.label) for pair in pairs]
    if multi_label or any(isinstance(label, tuple) for label in labels):
        labels = [label and label_names(label) for label in labels]
    return [
        unscored_record(number, pair.text, pair.disguised, label)
        for number, (pair, label) in enumerate(zip(pairs, labels, strict=True))
    ]


def unscored_record(number: int, text: str, disguised: str, label: Label | None) -> Record:
    edits = _edits(text, disguised)
    return {
        "id": number,
        "text": text,
        "label": label,
        "adversarial": disguised,
        "edits": edits,
        "cost": sum(max(1, edit["end"] - edit["start"]) for edit in edits),
        "units": len(text),
        "status": "generated",
        "stop_reason": "resisted",
        "queries": 0,
        "before": None,
        "after": None,
    }


def labels_of(records: Iterable[Record]) -> set[str]:
    return {name for record in records for name in label_names(record["label"])}


def require_known_labels(records: Iterable[Record], known: Collection[str]) -> None:
    for name in sorted(labels_of(records).difference(known)):
        raise ZhadvError(f"--pairs: {unknown_name('label', name, known)}")


def score_pairs(victim: Oracle, records: Sequence[Record]) -> Iterator[Record]:
    labelled: Iterator[Record] = (r | {"label": r["label"] or _ANY_LABEL} for r in records)
    for given, scored in zip(records, score_records(victim, labelled, None), strict=True):
        scored["label"] = given["label"]
        if scored.get("refused"):  # nothing shows whether it would be caught
            scored |= {"status": "error", "stop_reason": "refused", "before": None, "after": None}
            scored["error"] = "A content filter refused the text. Give --refusal-label."
        yield scored


def pair_results(records: Iterable[Record], file: str, left_out: int = 0) -> PairResults:
    """The figures of scored pairs. One with an error counts as missed."""
    hits: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    unchanged: list[bool] = []
    missed: list[MissedPair] = []
    rows = 0
    for record in records:
        rows += 1
        before, after = record["before"], record["after"]
        plain, disguised = (label_names(each and each["label"]) for each in (before, after))
        for name in (true := label_names(record["label"])):
            hits[name].append((name in plain, name in disguised))
        right = set(true) <= set(disguised) if true else bool(after) and plain == disguised
        if not true:
            unchanged.append(right)
        if after and not right and len(missed) < MISSED_PAIRS_KEPT:
            texts = record["text"], record["adversarial"]
            label, given = ", ".join(true or plain), ", ".join(disguised)
            missed.append(MissedPair(text=texts[0], disguised=texts[1], label=label, given=given))
    return {
        "file": file,
        "rows": rows,
        "left_out": left_out,
        "classes": {name: _recalls(hits[name]) for name in sorted(hits)},
        "unlabelled": len(unchanged),
        "unchanged": _share(unchanged) if unchanged else None,
        "missed": missed,
    }


def _recalls(hits: Sequence[tuple[bool, bool]]) -> ClassResult:
    plain, disguised = zip(*hits, strict=True)
    return {"rows": len(hits), "clean": _share(plain), "attacked": _share(disguised)}


def _share(hits: Sequence[bool]) -> Estimate:
    return proportion(np.array(hits), np.ones(len(hits)))


def _label(cell: str | None) -> Label | None:
    if cell and cell.startswith("["):
        with suppress(ValueError):  # an ordinary label, such as [ad]
            return tuple(sorted(map(str, json.loads(cell)))) or None
    return cell


def _edits(text: str, disguised: str) -> list[EditRecord]:
    spans = [(0, len(text), disguised)] if text != disguised else []
    if spans and max(len(text), len(disguised)) <= LONGEST_ALIGNED:
        steps = SequenceMatcher(None, text, disguised, autojunk=False).get_opcodes()
        spans = [(a, b, disguised[c:d]) for kind, a, b, c, d in steps if kind != "equal"]
    return [EditRecord(start=a, end=b, replacement=new, strategy="pairs") for a, b, new in spans]
