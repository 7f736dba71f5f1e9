"""Takes an audit's rows through every run, for every victim, as far as the budget reaches."""

import time
from collections.abc import Iterator, Sequence

from zhadv.auditing.growing_run import counted
from zhadv.auditing.plan import PlannedRun
from zhadv.auditing.victim_audit import VictimAudit
from zhadv.core.chunks import by_count
from zhadv.core.progress import Advance, progress
from zhadv.core.record import Record
from zhadv.core.rows import Row
from zhadv.engine.rows import score_records
from zhadv.execution.local import LocalRunner

# Against a victim that takes large batches, a whole sample would end at once, showing no progress.
ROWS_ASKING_AT_ONCE = 200


def attack_sample(
    runner: LocalRunner,
    audits: Sequence[VictimAudit],
    plan: Sequence[PlannedRun],
    rows: Sequence[Row],
) -> None:
    """First the cheap runs on every row, and then the stronger searches on the survivors.

    A row starts only while the budget covers its worst cost in the cheap runs, so none is half
    tested. Most rows cost far less, and the unused budget goes to the next wave of rows.
    """
    size = len(rows)
    while (reach := min(a.affordable(size) for a in audits)) > min(a.tested(size) for a in audits):
        # Two bars, because the time left cannot be told from rows of such unlike cost.
        for asks, title in ((False, "Blind attacks"), (True, "Query attacks")):
            indices = [at for at in audits[0].runs if plan[at].asks == asks]
            todo = sum(max(0, reach - each.runs[at].rows) for each in audits for at in indices)
            with progress(title, todo) as advance:
                for at in indices:
                    behind = [each for each in audits if each.runs[at].rows < reach]
                    _extend(runner, plan[at], at, behind, rows[:reach], advance)
    if any(each.tested(size) < size for each in audits):
        return
    for at in (at for at, planned in enumerate(plan) if planned.stage == "survivors"):
        for each in audits:
            planned = each.open_for_survivors(at, rows)
            with progress(f"Survivors: {planned.attack}", size - each.runs[at].rows) as advance:
                _extend(runner, planned, at, [each], rows, advance)


def _extend(
    runner: LocalRunner,
    planned: PlannedRun,
    at: int,
    audits: Sequence[VictimAudit],
    rows: Sequence[Row],
    advance: Advance,
) -> None:
    started, first = time.monotonic(), min((a.runs[at].rows for a in audits), default=len(rows))
    # Blind edits do not depend on the victim, so they are made once for all.
    edited = [] if planned.asks else list(runner.run(planned.settings, rows[first:], None))
    for each in audits:
        run, spent = each.runs[at], each.cache.spent
        if planned.asks:
            records = _asked(runner, planned, at, each, rows[run.rows :])
        else:
            records = score_records(runner.oracle(each.index), edited[run.rows - first :], None)
        run.extend(counted(records, advance))
        run.texts_sent += each.cache.spent - spent
        run.seconds += time.monotonic() - started
        started = time.monotonic()


def _asked(
    runner: LocalRunner, planned: PlannedRun, at: int, audit: VictimAudit, rows: Sequence[Row]
) -> Iterator[Record]:
    """A record for every row, in order. Only those that can still be broken are attacked."""
    for some in by_count(rows, ROWS_ASKING_AT_ONCE):
        skipped = [audit.left_out(at, row) for row in some]
        wanted = [row for row, record in zip(some, skipped, strict=True) if record is None]
        attacked = runner.run(planned.settings, wanted, audit.index)
        yield from (record or next(attacked) for record in skipped)
