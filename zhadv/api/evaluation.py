"""Scores a finished run, or real disguises, against any victims."""

import logging
import os
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import tee
from pathlib import Path

from zhadv.auditing.evaluation_gate import decide_evaluation
from zhadv.auditing.growing_run import counted
from zhadv.auditing.real_pairs import (
    labels_of,
    pair_records,
    pair_results,
    require_known_labels,
    score_pairs,
)
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike, content_hash
from zhadv.core.garbage import collecting_rarely
from zhadv.core.progress import progress
from zhadv.core.record import Record
from zhadv.core.rows import label_names
from zhadv.core.settings import AttackSettings, require_share
from zhadv.core.source import Source
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.dataset import open_dataset
from zhadv.data.overlap import overlaps
from zhadv.data.pairs import PairSource, read_pairs
from zhadv.data.run_file import RunFile
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.engine.metrics import Summary, Tally
from zhadv.engine.rows import score_records
from zhadv.execution.spot_check import NOTABLE_SHARE, answers_differ
from zhadv.execution.victims import VictimLike, open_victim, victim_file, victim_spec
from zhadv.plugins.context import Context

logger = logging.getLogger("zhadv")

# The options that say how a victim is asked and read. A defence is a choice of each command.
READING = (
    *("labels", "label_map", "thresholds", "output", "max_length", "refusal_label"),
    *("request_field", "response_field", "one_text", "instructions"),
    *("extra_body", "request_template", "reply_pattern", "max_reply_tokens"),
)


@collecting_rarely()
def evaluate(
    run: PathLike | None,
    victims: Sequence[VictimLike],
    *,
    train: Source | None = None,
    pairs: PairSource | None = None,
    fail_under: float | None = None,
    only_label: str | Sequence[str] = (),
) -> list[Summary]:
    """A summary for each victim, with its name under "victim". A defence may learn from `train`.

    Args:
        run: A finished run file, whose edited texts are asked about again. It may be None.
        victims: The models to score.
        pairs: Real disguises, as a file or as (text, disguised, label) items. Their figures are
            under "pairs" and, if there is no run, are the summary's own too.
        fail_under: The least recall on disguised text that every class needs for "passed".
        only_label: The classes to gate on. If it names one, pairs with no label have that one.

    Example:
        (summary,) = evaluate(None, ["model"], pairs="caught.csv", fail_under=0.9)
    """
    require_share("fail-under", fail_under)
    if run is None and pairs is None:
        raise ZhadvError("Give a run file, --pairs, or both.")
    file = None if run is None else RunFile(run)
    gated = [only_label] if isinstance(only_label, str) else list(only_label)
    classes, hashes, multi_label = _profile(file.records() if file else (), run)
    real = [] if pairs is None else _pair_records(pairs, gated, multi_label, fail_under)
    multi_label |= any(isinstance(record["label"], tuple) for record in real)
    for name in sorted(set(gated) - (labels := classes | labels_of(real))):
        raise ZhadvError(f"--only-label: {unknown_name('label', name, labels)}")
    # Pairs often hold one class alone, which says nothing of the victim's others.
    classes = labels if file or len(labels) > 1 else set()
    corpus = None if train is None else open_dataset(train)
    texts = [*hashes, *(hash(record["text"]) for record in real)]
    overlapping = bool(corpus and overlaps(texts, corpus))
    context = Context(AttackSettings(only_label=tuple(gated)), corpus, train_overlaps=overlapping)
    summaries = []
    for given in victims:
        victim = _as_in_the_run(given, file) if file else given
        with open_victim(victim, sorted(classes), multi_label, context) as checked:
            of_run = _score_run(file, victim, checked, len(hashes)) if file else None
            with progress("Scoring pairs", len(real)) as advance:
                scored = list(counted(score_pairs(checked, real), advance))
            require_known_labels(real, checked.labels or labels)
        summary = {"victim": victim_spec(victim).name, **_with_pairs(of_run, scored, pairs)}
        summaries.append(summary | decide_evaluation(of_run, summary, fail_under, gated))
    return summaries


def _profile(records: Iterable[Record], run: object) -> tuple[set[str], Sequence[int], bool]:
    """A run's classes, the `hash` of each of its texts, and whether it is multi-label."""
    classes: set[str] = set()
    hashes, multi_label = array("q"), False
    for record in records:
        if record["label"] is None:
            raise ZhadvError(f"{run}: row id {record['id']} has no label to score a victim by.")
        classes.update(label_names(record["label"]))
        multi_label |= isinstance(record["label"], tuple)
        hashes.append(hash(record["text"]))
    return classes, hashes, multi_label


def _pair_records(
    source: PairSource, gated: Sequence[str], multi_label: bool, fail_under: float | None
) -> list[Record]:
    pairs = read_pairs(source, exact=True)
    if len(gated) == 1:
        pairs = [pair._replace(label=pair.label or gated[0]) for pair in pairs]
    # A victim that gives every text one label would never change its answer.
    if fail_under is not None and (unlabelled := sum(not pair.label for pair in pairs)):
        raise ZhadvError(
            f"--fail-under needs each pair's label, and {unlabelled:,} have none. Add the column "
            "label or, if they are all of one class, name it with --only-label."
        )
    return pair_records(pairs, multi_label=multi_label)


def _score_run(file: RunFile, victim: VictimLike, checked: CheckedVictim, rows: int) -> Summary:
    tally, differing, target = Tally(), 0, file.meta.get("settings", {}).get("target")
    with progress(f"Asking {checked.spec.name}", rows) as advance:
        stored, to_score = tee(file.records())
        for then, now in zip(stored, score_records(checked, to_score, target), strict=True):
            tally.add(now)
            differing += answers_differ(then, now)
            advance(1)
    summary = tally.summary()
    allowed = NOTABLE_SHARE * rows if _is_named_in_the_run(victim, file) else 0
    if differing > allowed and not file.meta.get("blind", True):
        summary |= _as_a_replay(summary)
    return summary


def _with_pairs(of_run: Summary | None, scored: list[Record], source: PairSource | None) -> Summary:
    tally = Tally()
    for record in scored:
        if record["label"] or record["status"] == "error":
            tally.add(record)
    own, path = tally.summary(), getattr(source, "path", source)
    name = Path(path).name if isinstance(path, str | os.PathLike) else "the given pairs"
    summary = (of_run or own) | {"pairs": None if source is None else pair_results(scored, name)}
    if of_run:
        summary["errors"] += own["errors"]
        summary["first_error"] = summary["first_error"] or own["first_error"]
    return summary


def _is_named_in_the_run(victim: VictimLike, run: RunFile) -> bool:
    stored = run.meta.get("victim") or {}
    if victim_spec(victim).name == stored.get("spec"):
        return True
    file = victim_file(victim)
    return bool(file and stored.get("sha256")) and stored["sha256"] == content_hash(file)  # type: ignore[arg-type]


def _as_in_the_run(victim: VictimLike, run: RunFile) -> VictimLike:
    """The run's own victim is read as it was then, in every way that the caller does not set."""
    stored, spec = run.meta.get("victim") or {}, victim_spec(victim)
    if not isinstance(victim, VictimSpec | str | os.PathLike):
        return victim
    if not _is_named_in_the_run(victim, run):
        if stored.get("thresholds") and not spec.thresholds:
            logger.warning("The run's --threshold was for %s, not %s.", stored["spec"], spec.name)
        return victim
    kept = {name: stored[name] for name in READING if name in stored and not getattr(spec, name)}
    if kept:
        logger.info("As in the run, %s is read with %s.", spec.name, kept)
    return replace(spec, **kept)


def _as_a_replay(summary: Summary) -> Summary:
    """Edits that were searched for against one victim say little of what breaks another."""
    return {
        "success_rate": None,
        "success_interval": None,
        "mean_queries": None,
        "transfer_rate": summary["success_rate"],
        "transfer_interval": summary["success_interval"],
    }
