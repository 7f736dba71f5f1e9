"""What an audit asks besides its attacks: the texts to replay, and the user's pairs."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from zhadv.auditing.folder import PAIRS
from zhadv.auditing.keys import disguise_key
from zhadv.auditing.real_pairs import pair_records, require_known_labels, score_pairs
from zhadv.core.record import Record
from zhadv.data.dataset import Profile
from zhadv.data.pairs import read_pairs
from zhadv.engine.batching import Oracle
from zhadv.engine.rows import score_records

# A recall over this many pairs is good to about two points.
MOST_PAIRS = 2000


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


def pairs_run(path: str, data: Profile, was_learnt: Callable[[str], bool]) -> ExtraRun:
    records = pair_records(read_pairs(path, exact=True), multi_label=data.multi_label)
    require_known_labels(records, [*data.classes, *data.unused_labels])
    unseen = [r for r in records if not (was_learnt(r["text"]) or was_learnt(r["adversarial"]))]
    # Drawn by key, so that every audit of this file scores the same pairs.
    drawn = sorted(heapq.nsmallest(MOST_PAIRS, unseen, key=disguise_key), key=lambda r: r["id"])
    about = {"file": Path(path).name, "left_out": len(records) - len(drawn)}
    return ExtraRun(PAIRS, drawn, score_pairs, about)
