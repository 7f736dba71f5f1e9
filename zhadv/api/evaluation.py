"""Scores a finished run against any victims."""

from array import array
from collections.abc import Sequence

from zhadv.api.context import make_context
from zhadv.api.victims import VictimLike, open_victim, victim_spec
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.garbage import collecting_rarely
from zhadv.core.progress import progress
from zhadv.core.rows import label_names
from zhadv.core.source import Source
from zhadv.data.dataset import open_dataset
from zhadv.data.overlap import overlaps
from zhadv.data.run_file import RunFile
from zhadv.engine.metrics import Summary, Tally
from zhadv.engine.runner import score_records


@collecting_rarely()
def evaluate(
    run: PathLike, victims: Sequence[VictimLike], *, train: Source | None = None
) -> list[Summary]:
    """A summary for each victim, with its name under "victim". A defence may learn from `train`."""
    file = RunFile(run)
    classes: set[str] = set()
    hashes, multi_label = array("q"), False
    for record in file.records():
        if record["label"] is None:
            raise ZhadvError(f"{run}: row id {record['id']} has no label to score a victim by.")
        classes.update(label_names(record["label"]))
        multi_label |= isinstance(record["label"], tuple)
        hashes.append(hash(record["text"]))
    target = file.meta.get("settings", {}).get("target")
    context = make_context(train=None if train is None else open_dataset(train))
    if context.train:
        context.train_overlaps = overlaps(hashes, context.train)
    summaries = []
    for victim in victims:
        name, tally = victim_spec(victim).name, Tally()
        with (
            open_victim(victim, sorted(classes), multi_label, context) as judge,
            progress(f"Asking {name}", len(hashes)) as advance,
        ):
            for record in score_records(judge, file.records(), target):
                tally.add(record)
                advance(1)
        summaries.append({"victim": name, **tally.summary()})
    return summaries
