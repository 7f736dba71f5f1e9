"""Turns rows into records. Success is decided here, never by a search."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from zhadv.core.chunks import by_count
from zhadv.core.components import Case, Scorer
from zhadv.core.edits import apply_edits
from zhadv.core.errors import RefusalError, VictimError, ZhadvError
from zhadv.core.parts import part_name
from zhadv.core.record import EditRecord, Record, StopReason
from zhadv.core.rows import Row, label_names
from zhadv.core.text import Document
from zhadv.core.victim import Answer
from zhadv.engine.batching import Conversation, Oracle, QueryPool
from zhadv.engine.budget_tracker import BudgetTracker
from zhadv.engine.draft import Draft
from zhadv.engine.goal import Goal
from zhadv.engine.task import Asking, Attack, BlindSearch, Outcome, QueryScorer, QuerySearch, Task

ROWS_SCORED_AT_ONCE = 32


def attack_rows(attack: Attack, victim: Oracle | None, rows: Iterable[Row]) -> Iterator[Record]:
    tasks = _tasks(attack, rows)
    if not attack.asks:
        records = (_edit_blind(row, task) for row, task in tasks)
        return score_records(victim, records, attack.settings.target) if victim else records
    assert victim is not None
    return QueryPool(victim).run(_edit_with_queries(row, task, victim) for row, task in tasks)


def score_records(
    victim: Oracle, records: Iterable[Record], target: str | None
) -> Iterator[Record]:
    """Ask a victim about finished edits."""
    return QueryPool(victim).run(_score(record, victim, target) for record in records)


def probe_scores(victim: Oracle, tasks: Iterable[Task]) -> Iterator[Sequence[float]]:
    """Run a scorer that asks the victim, and no search."""

    def probe(task: Task) -> Conversation[Sequence[float]]:
        tracker = BudgetTracker(task)
        (before,) = yield from tracker.ask([task.document.text])
        task.goal = Goal(task.case.label or before.label, before, None, victim.cutoff)
        task.gradients = victim.gradients
        scorer = cast(QueryScorer, task.attack.scorer)
        scores = (yield from tracker.relay(scorer.probe(task))) if task.editable else None
        return [0.0] * len(task.document.units) if scores is None else scores

    return QueryPool(victim).run(map(probe, tasks))


def _tasks(attack: Attack, rows: Iterable[Row]) -> Iterator[tuple[Row, Task]]:
    settings = attack.settings
    for chunk in by_count(rows, ROWS_SCORED_AT_ONCE):
        tasks = []
        for row in chunk:
            rng = random.Random(f"{settings.seed}:{row.id}")
            tasks.append(Task(attack, Case(Document(row.text, settings.unit), row.label, rng)))
        if not attack.scorer_asks:
            wanted = [task for task in tasks if not _reason_to_leave(task) and task.editable]
            scores = cast(Scorer, attack.scorer).score([task.case for task in wanted])
            for task, units in zip(wanted, scores, strict=True):
                if len(units) != len(task.document.units):
                    raise ZhadvError(
                        f"The scorer {part_name(settings.scorer)} must give one score per unit."
                    )
                task.scores = units
        yield from zip(chunk, tasks, strict=True)


def _reason_to_leave(task: Task) -> StopReason | None:
    only = label_names(task.attack.settings.only_label)
    if only and set(only).isdisjoint(label_names(task.case.label)):
        return "other_label"
    return "no_label" if task.case.label == () else None


def _edit_blind(row: Row, task: Task) -> Record:
    if reason := _reason_to_leave(task):
        return _record(row, task, task.original, reason) | {"status": "skipped"}
    return _record(row, task, *cast(BlindSearch, task.attack.search).edit(task))


def _record(row: Row, task: Task, draft: Draft, reason: StopReason) -> Record:
    if rule := task.broken_rule(draft):
        # Neither a success nor a failure: the victim was not properly attacked.
        fault = (
            f"The search {part_name(task.attack.settings.search)} gave a result that breaks {rule}."
        )
        return _errored(_record(row, task, Draft(task.document), reason), fault, "broken_rule")
    return {
        "id": row.id,
        "text": row.text,
        "label": row.label,
        "adversarial": apply_edits(row.text, draft.edits),
        "edits": [cast(EditRecord, edit._asdict()) for edit in draft.edits],
        "cost": draft.cost,
        "units": len(task.document.units),
        "status": "generated",
        "stop_reason": reason,
        "queries": 0,
        "before": None,
        "after": None,
    }


def _errored(record: Record, error: object, reason: StopReason = "victim_error") -> Record:
    record = record | {"before": None, "after": None}
    return record | {"status": "error", "stop_reason": reason, "error": str(error)}


def _untested(record: Record, reason: StopReason) -> Record:
    """A row that the victim got right, but on which no edit was tried."""
    if record["status"] == "skipped":
        return record
    return record | {"status": "skipped", "stop_reason": reason, "after": None}


def _judged(record: Record, goal: Goal, after: Answer) -> Record:
    record = record | {"before": goal.verdict(goal.before), "after": goal.verdict(after)}
    record.pop("error", None)
    if reason := goal.reason_to_skip:
        return record | {"status": "skipped", "stop_reason": reason}
    if goal.met_by(after):
        return record | {"status": "success", "stop_reason": "flipped"}
    if not record["stop_reason"].startswith("out_of"):
        record["stop_reason"] = "resisted"
    return record | {"status": "failed"}


def _score(record: Record, victim: Oracle, target: str | None) -> Conversation[Record]:
    label = record["label"]
    if record["stop_reason"] == "other_label" or label is None:
        return record
    if record["status"] == "error" and not record["edits"]:
        return record  # it was never attacked, so it must not pass for a row that resisted
    texts = [record["text"], record["adversarial"]]
    before, after = yield texts
    record = record | {"queries": record["queries"] or len(set(texts))}
    if isinstance(before, VictimError):
        return _errored(record, before)
    goal = Goal(label, before, target, victim.cutoff)
    if isinstance(after, RefusalError):
        return _untested(_judged(record | {"refused": 1}, goal, before), "refused")
    if isinstance(after, VictimError):
        return _errored(record, after)
    # An earlier victim got this row wrong, so no search ever ran on it.
    if record["status"] == "skipped" and not record["edits"]:
        return _untested(_judged(record, goal, after), "not_attacked")
    return _judged(record, goal, after)


def _edit_with_queries(row: Row, task: Task, victim: Oracle) -> Conversation[Record]:
    if _reason_to_leave(task) == "other_label" or row.label is None:
        return _record(row, task, task.original, "other_label") | {"status": "skipped"}
    tracker = BudgetTracker(task)
    try:
        (before,) = yield from tracker.ask([row.text])
        task.goal = Goal(row.label, before, task.attack.settings.target, victim.cutoff)
        task.gradients = victim.gradients
        draft, reason = yield from tracker.run_search(_search(task))
    except VictimError as error:
        record = _record(row, task, task.original, "victim_error")
        return _errored(record | {"queries": tracker.queries}, error)
    record = _record(row, task, draft, reason) | {"queries": tracker.queries}
    if record["status"] == "error":
        return record
    record = _judged(record, task.goal, tracker.answers[record["adversarial"]])
    if tracker.refused:
        record["refused"] = len(tracker.refused)
    return _untested(record, "refused") if tracker.refused and not record["edits"] else record


def _search(task: Task) -> Asking[Outcome]:
    if task.goal.reason_to_skip or not task.editable:
        return task.exhausted(task.original)
    if task.attack.scorer_asks:
        task.scores = yield from cast(QueryScorer, task.attack.scorer).probe(task)
    if task.attack.blind:
        draft, reason = cast(BlindSearch, task.attack.search).edit(task)
        yield [draft]
        return draft, reason
    return (yield from cast(QuerySearch, task.attack.search).search(task))
