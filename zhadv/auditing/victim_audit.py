"""One victim's part of an audit: its run files, what has broken it, and what it can afford."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from zhadv.auditing.extras import ExtraRun
from zhadv.auditing.findings import Findings
from zhadv.auditing.folder import OUTSIDE_SAMPLE, AuditFolder
from zhadv.auditing.growing_run import GrowingRun, counted
from zhadv.auditing.plan import PlannedRun, cost_per_row
from zhadv.auditing.results import Queries
from zhadv.auditing.sample import Sample
from zhadv.core.parts import described
from zhadv.core.progress import progress
from zhadv.core.record import Record, StopReason
from zhadv.core.rows import Row, label_names
from zhadv.data.run_file import RunFile, run_paths, stored_settings
from zhadv.engine.batching import Oracle
from zhadv.execution.query_cache import QueryCache


class VictimAudit:
    def __init__(
        self,
        index: int,
        plan: Sequence[PlannedRun],
        folder: AuditFolder,
        identity: dict[str, Any],
        cache: QueryCache,
        total: int,
        texts_per_query: int = 1,
    ) -> None:
        self._texts_per_query = texts_per_query
        self.index, self.cache = index, cache
        self._plan, self._folder, self._identity, self._total = plan, folder, identity, total
        #: For each row, a record with the victim's answer to its clean text.
        self._clean: dict[int, Record] = {}
        #: For each row, the rate of each run that broke it, with that run's place in the plan.
        self._breaks: dict[int, list[tuple[float, int]]] = {}
        #: The runs that have been opened, by their place in the plan.
        self.runs = {
            at: self._open(at, run) for at, run in enumerate(plan) if run.stage != "survivors"
        }
        self._first_stage = dict(self.runs)
        self._extras: list[tuple[ExtraRun, GrowingRun]] = []

    @property
    def _queries_left(self) -> int:
        return (self._total - self.cache.spent) // self._texts_per_query

    def tested(self, rows: int) -> int:
        """How many of the sample's `rows` have been through the whole first stage."""
        return min((run.rows for run in self._first_stage.values()), default=rows)

    def affordable(self, rows: int) -> int:
        """How far down a sample of `rows` the budget is sure to take the first stage."""
        furthest = max((run.rows for run in self._first_stage.values()), default=0)
        joining: Counter[int] = Counter({furthest: 1})  # the original
        for at, run in self._first_stage.items():
            joining[run.rows] += self._plan[at].cost
        left, cost = self._queries_left, 0
        for row in range(self.tested(rows), rows):
            cost += joining[row]
            if cost > left:
                return row
            left -= cost
        return rows

    def left_out(self, at: int, row: Row) -> Record | None:
        """The record of a row that the run at `at` need not attack, or None if it must."""
        planned, clean = self._plan[at], self._clean.get(row.id)
        if not planned.asks or clean is None or clean["before"] is None:
            return None
        true, only = label_names(row.label), label_names(planned.settings.only_label)
        wanted = set(true).intersection(only or true)
        # Padding has a line of its own in the report, and so is tried on broken rows too.
        earlier = (rate for rate, run in self._breaks.get(row.id, ()) if run < at)
        reason: StopReason
        if not wanted:
            reason = "other_label" if true else "no_label"
        elif wanted.isdisjoint(label_names(clean["before"]["label"])):
            reason = "already_wrong"
        elif planned.stage != "padding" and min(earlier, default=math.inf) <= planned.settings.rate:
            reason = "already_broken"
        else:
            return None
        after = clean["before"] if reason in ("already_wrong", "no_label") else None
        return clean | {"status": "skipped", "stop_reason": reason, "after": after}

    def open_for_survivors(self, at: int, rows: Sequence[Row]) -> PlannedRun:
        """Open a stronger search's run, with the budget per row that the total still allows.

        A resumed run starts again if it can now afford more. Its stored answers cost nothing.
        """
        planned, path = self._plan[at], self._folder.run(self.index, self._plan[at].name)
        survivors = sum(self.left_out(at, row) is None for row in rows)
        earlier = stored_settings(path).get("query_budget") or 0
        more = max(self._queries_left, 0) // max(survivors, 1)
        # A row's first query is its original, which the cheap runs have paid for.
        paid = max(earlier, 1) if self.cache.has_answers else 0
        budget = max(earlier, min(planned.cost, paid + more), 1)
        if budget > earlier:
            for file in run_paths(path):
                file.unlink(missing_ok=True)
        planned = replace(planned, settings=replace(planned.settings, query_budget=budget))
        self.runs[at] = self._open(at, planned)
        return planned

    def score(self, extra: ExtraRun, victim: Oracle, rate: float) -> None:
        """Ask about finished texts. No attack learns of the answers, so it stays as it would be."""
        unit = self._identity["settings"]["unit"]
        identity = self._identity | {"settings": {"recipe": extra.name, "unit": unit, "rate": rate}}
        run = GrowingRun(self._folder.run(self.index, extra.name), identity, lambda record: None)
        spent = self.cache.spent
        with progress(f"Scoring {extra.name}", len(extra.records) - run.rows) as advance:
            run.extend(counted(extra.score(victim, extra.records[run.rows :]), advance))
        run.texts_sent += self.cache.spent - spent
        self._extras.append((extra, run))

    def finish(self, details: dict[str, Any], about: dict[str, Any], sample: Sample) -> Findings:
        """Finish the runs that have rows. Each one's metadata gains `details` and `about`."""
        written = {at: run for at, run in sorted(self.runs.items()) if run.rows}
        untested = len(sample.rows) - self.tested(len(sample.rows))
        replays = [run for extra, run in self._extras if extra.name not in OUTSIDE_SAMPLE]
        listed = [*written.values(), *replays]
        about = about | {"victim": self.index + 1, "sample": sample.info, "runs": len(listed)}
        most = cost_per_row(self._plan)
        queries = Queries(total=self._total, spent=self.cache.spent, most_a_row=most)
        meta = details | {"audit": about | {"untested": untested, "queries": queries}}
        for at, run in written.items():
            planned = self._plan[at]
            run.finish(meta | {"blind": not planned.asks, "stage": planned.stage})
        for extra, run in self._extras:
            if extra.name in OUTSIDE_SAMPLE:  # an ordinary run, and no part of the figures
                run.finish(details | {"blind": True, "data": None})
            else:
                run.finish(meta | extra.details | {"blind": True})
        findings = Findings(self._identity | meta, [RunFile(run.path) for run in listed])
        # An audit that more queries could complete keeps its answers, so that they are paid once.
        if not untested and not findings.figures["unfinished"]:
            self.cache.forget_answers()
        return findings

    def _open(self, at: int, planned: PlannedRun) -> GrowingRun:
        identity = self._identity | {"settings": described(planned.settings)}
        path = self._folder.run(self.index, planned.name)
        return GrowingRun(path, identity, partial(self._note, at))

    def _note(self, at: int, record: Record) -> None:
        planned = self._plan[at]
        if record["before"] and record["id"] not in self._clean:
            clean = record | {"adversarial": record["text"], "edits": [], "cost": 0, "queries": 0}
            clean.pop("refused", None)
            self._clean[record["id"]] = clean
        if record["status"] == "success" and planned.stage != "padding":
            self._breaks.setdefault(record["id"], []).append((planned.settings.rate, at))
