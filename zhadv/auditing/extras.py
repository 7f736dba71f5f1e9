"""What an audit asks besides its attacks: texts to replay, the user's pairs and clean rows."""

import heapq
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from zhadv.auditing.folder import CLEAN, PAIRS
from zhadv.auditing.keys import disguise_key, key_of
from zhadv.auditing.real_pairs import (
    pair_records,
    require_known_labels,
    score_pairs,
    unscored_record,
)
from zhadv.auditing.sample import Sample, stratum
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.record import Record
from zhadv.core.rows import Row, has_any
from zhadv.data.dataset import Profile
from zhadv.data.pairs import read_pairs
from zhadv.engine.batching import Oracle
from zhadv.engine.rows import score_records

# A recall over this many pairs is good to about two points.
MOST_PAIRS = 2000
# Two models can disagree on a quarter of the rows. A drop of ten points is then two standard errors
# on 100 rows, and over four on this many times as many.
CLEAN_ROWS_PER_SAMPLED_ROW = 5


@dataclass(frozen=True)
class ExtraRun:
    """Finished texts, which are only scored."""

    name: str
    records: Sequence[Record]
    score: Callable[[Oracle, Sequence[Record]], Iterator[Record]]
    #: What the run's metadata gains.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def texts(self) -> set[str]:
        return {text for r in self.records for text in (r["text"], r["adversarial"])}


def replay_runs(replays: dict[bool, list[Record]]) -> list[ExtraRun]:
    """`replays` holds the texts by whether they are padded, since padding has its own figure."""
    kinds = {False: ("replay", "replay"), True: ("replay-padding", "padding")}
    score = partial(score_records, target=None)
    return [
        ExtraRun(name, replays[padded], score, {"stage": stage, "replayed": True})
        for padded, (name, stage) in kinds.items()
        if replays[padded]
    ]


def clean_run(rows: Iterable[Row], sample: Sample, settings: AuditSettings) -> ExtraRun:
    """More rows of the gated classes, for comparing clean recall. Each costs only one query.

    They are drawn by key, and not by the seed, so that a later audit draws the same ones.
    """
    size, gated = CLEAN_ROWS_PER_SAMPLED_ROW * (settings.rows_per_class or 0), settings.only_label
    drawn: defaultdict[str, list[tuple[str, Row]]] = defaultdict(list)
    for row in rows:
        if row.label and (not gated or has_any(row.label, gated)):
            first = drawn[stratum(row.label, sample.classes)]
            insort(first, (key_of(row.label, row.text), row), key=lambda item: item[0])
            del first[size:]
    sampled = {row.text for row in sample.rows}
    records = [
        unscored_record(row.id, row.text, row.text, row.label)
        for first in drawn.values()
        for row in dict(first).values()
        if row.text not in sampled
    ]
    return ExtraRun(CLEAN, records, partial(score_records, target=None))


def pairs_run(path: str, data: Profile, was_learnt: Callable[[str], bool]) -> ExtraRun:
    records = pair_records(read_pairs(path, exact=True), multi_label=data.multi_label)
    require_known_labels(records, [*data.classes, *data.unused_labels])
    unseen = [r for r in records if not (was_learnt(r["text"]) or was_learnt(r["adversarial"]))]
    # Drawn by key, so that every audit of this file scores the same pairs.
    drawn = sorted(heapq.nsmallest(MOST_PAIRS, unseen, key=disguise_key), key=lambda r: r["id"])
    about = {"file": Path(path).name, "left_out": len(records) - len(drawn)}
    return ExtraRun(PAIRS, drawn, score_pairs, about)
