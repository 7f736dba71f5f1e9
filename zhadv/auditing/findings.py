"""Sorts runs into groups that can be summed up together, and works out each group's figures."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from zhadv.auditing.convergence import unfinished
from zhadv.auditing.cutoffs import cutoff_result
from zhadv.auditing.folder import CLEAN, PAIRS, AuditFolder
from zhadv.auditing.measures import measure, up_to
from zhadv.auditing.real_pairs import pair_results
from zhadv.auditing.results import (
    AuditSummary,
    BaselineResult,
    Comparison,
    Facts,
    VictimResult,
)
from zhadv.auditing.reviewed_run import ReviewedRun, review_result
from zhadv.auditing.run_results import read_run
from zhadv.auditing.survival import RowOutcome, Survival
from zhadv.auditing.trials import (
    compare_trials,
    counted_runs,
    read_trials,
    replay_totals,
    sampled_keys,
)
from zhadv.auditing.verdict import decide, worst
from zhadv.core.errors import ZhadvError
from zhadv.core.record import Record
from zhadv.core.rows import label_names
from zhadv.core.version import VERSION
from zhadv.data.run_file import RunFile, read_meta

FORMAT_VERSION = 1


class Findings:
    """Runs against one victim on the same rows. `meta` is the metadata that they share."""

    def __init__(self, meta: Mapping[str, Any], files: Sequence[RunFile]) -> None:
        audit, settings = meta.get("audit", {}), meta.get("settings", {})
        self.meta, self.raw_files = meta, files
        self._folder = AuditFolder(files[0].path.resolve().parents[1]) if audit and files else None
        if self._folder and (rejected := self._folder.rejected):
            files = [ReviewedRun(file.path, rejected) for file in files]
        #: The runs as the user's review left them. `raw_files` has them as they were written.
        self.files = files
        outcomes: dict[int, RowOutcome] = {}
        runs = [read_run(file, index, outcomes) for index, file in enumerate(files)]
        for outcome in filter(lambda outcome: outcome.rejected_in, outcomes.values()):
            outcome.reopen([None if run["stage"] == "replay" else run["rate"] for run in runs])
        attacks = sum(not file.meta.get("replayed") for file in files)
        # An audit's gate and rate speak only for all of its runs together.
        gate = audit if audit.get("runs") == len(files) else {}
        rate = gate.get("rate") or max((run["rate"] or 0 for run in runs), default=0) or None
        self.ids = sorted(row for row, outcome in outcomes.items() if outcome.tested == attacks > 0)
        tested = [outcomes[row] for row in self.ids]
        self.survival = Survival(tested, audit.get("sample"))
        self.unbroken = self.survival.unbroken(up_to(runs, rate))
        victim, gated = meta.get("victim") or {}, audit.get("gated")
        facts: Facts = {
            "victim": victim.get("spec", "?" if outcomes else None),
            "defence": victim.get("defence"),
            "data": meta.get("files", {}).get("data"),
            "unit": settings.get("unit"),
            "target": settings.get("target"),
            "only_label": None
            if audit
            else ", ".join(label_names(settings.get("only_label"))) or None,
            "gated": gated,
            "unfinished": None,
            "rate": rate,
            "fail_under": gate.get("fail_under"),
            "rows": len(tested),
            "untested": max(audit.get("untested", 0), len(outcomes) - len(tested)),
            "errors": sum(outcome.errored for outcome in outcomes.values()),
            "first_error": next((run["first_error"] for run in runs if run["errors"]), None),
            "attacked": sum(outcome.edited for outcome in tested),
            "unedited": sum(bool(outcome.held) and not outcome.edited for outcome in tested),
            "unedited_classes": [n for n in _unedited_classes(tested) if not gated or n in gated],
            "sample": audit.get("sample"),
            "queries": audit.get("queries"),
            "cutoff": None,
            "baseline": None,
            "pairs": None,
            "review": None,
            "weaker_runs": [],
            **measure(self.survival, runs, rate, gated),
            "runs": runs,
        }
        #: The user's pairs, as they were scored.
        self.pairs_run: RunFile | None = None
        #: Clean rows outside the sample, which only a comparison with a baseline uses.
        self.clean_run: RunFile | None = None
        if gate:
            self._add_gates(facts, gate)
        self.figures: VictimResult = {**facts, **decide(facts)}

    def _add_gates(self, facts: Facts, audit: Mapping[str, Any]) -> None:
        """Fill in what speaks only for a whole audit."""
        runs, gated, folder = facts["runs"], facts["gated"], self._folder
        if calibration := audit.get("cutoff"):
            facts["cutoff"] = cutoff_result(calibration, self.survival, gated or ())
        if folder and (about := audit.get("pairs")):
            records: list[Record] = []
            if about["rows"]:
                self.pairs_run = RunFile(folder.run(self._place, PAIRS))
                records = list(self.pairs_run.records())
            facts["pairs"] = pair_results(records, about["file"], about["left_out"])
            errors = [f"pair {r['id']}: {r['error']}" for r in records if r["status"] == "error"]
            facts["errors"] += len(errors)
            facts["first_error"] = facts["first_error"] or next(iter(errors), None)
        if folder and audit.get("clean_rows"):
            self.clean_run = RunFile(folder.run(self._place, CLEAN))
        if about := audit.get("baseline"):
            facts["baseline"] = self._against_baseline(about, facts)
            budgets = {Path(run["file"]).stem: run["query_budget"] or 0 for run in runs}
            needed = about["budgets"].items()
            facts["weaker_runs"] = [name for name, b in needed if budgets.get(name, b) < b]
        if folder and folder.marks:
            counted = up_to(runs, facts["rate"])
            files = [self.raw_files[at] for at in counted]
            facts["review"] = review_result(files, folder.marks, self.survival, counted, gated)
        last = max((at for at, run in enumerate(runs) if run["stage"] == "survivors"), default=None)
        # A baseline's search had the same budget, so more queries would not change a comparison.
        only_compared = facts["baseline"] and facts["fail_under"] is None
        if last is not None and (classes := facts["classes"]) and not only_compared:
            in_gate = {name: classes[name] for name in classes if not gated or name in gated}
            budget, searched = runs[last]["query_budget"] or 0, self.files[last].records()
            facts["unfinished"] = unfinished(searched, budget, in_gate, facts["fail_under"])

    @property
    def _place(self) -> int:
        return self.meta["audit"]["victim"] - 1

    def _against_baseline(self, about: Mapping[str, Any], facts: Facts) -> BaselineResult:
        then = read_meta(self._folder.baseline(self._place))["trials"] if self._folder else {}
        # A success that the review rejected still counts here, or rejecting would be a way to pass.
        runs = counted_runs(self.raw_files, facts["rate"] or 0)
        now = read_trials(runs, self.pairs_run, self.clean_run, budgets=about["budgets"])
        rows = sampled_keys(then)
        compared = len(rows & sampled_keys(now))
        return {
            "folder": about["folder"],
            "victim": about["victim"],
            "rows": compared,
            "missing": len(rows) - compared,
            "tolerance": about["tolerance"],
            "changes": compare_trials(then, now, facts["gated"], about["tolerance"]),
            "replay": replay_totals(then, now),
        }

    def comparable_with(self, other: "Findings") -> bool:
        """The same rows and the same attacks, so that only the victim differs."""

        def conditions(findings: Findings) -> object:
            # Each victim's survivors get what is left of its own budget.
            metas = (file.meta for file in findings.files if not file.meta.get("replayed"))
            cheap = (meta for meta in metas if meta.get("stage") != "survivors")
            attacks = {_key(meta.get("settings"), meta.get("train")) for meta in cheap}
            return findings.meta.get("data"), findings.ids, findings.figures["rate"], attacks

        return bool(self.figures["accuracy"] and self.meta.get("data")) and conditions(
            self
        ) == conditions(other)


def gather(files: Iterable[RunFile]) -> list[Findings]:
    groups: defaultdict[str, list[RunFile]] = defaultdict(list)
    for file in files:
        meta, settings = file.meta, file.meta.get("settings", {})
        audit, victim = meta.get("audit"), meta.get("victim") or {}
        # Nothing shows that two functions of one name, or two runs without metadata, are alike.
        unknown = not meta.get("data") or (
            not audit and victim.get("spec", "").startswith("object:")
        )
        groups[
            _key(
                *(meta.get("data"), victim, audit),
                *(settings.get(name) for name in ("unit", "target", "only_label") if not audit),
                audit and str(file.path.resolve().parent),
                unknown and str(file.path),
            )
        ].append(file)
    return [Findings(group[0].meta, group) for group in groups.values()]


def read_audit(folder: AuditFolder) -> list[Findings]:
    """Each victim's findings, from a finished audit."""
    if not (runs := folder.finished_runs()):
        raise ZhadvError(f"The audit in {folder.path} tested no row.")
    return gather(map(RunFile, runs))


def summarise(findings: Sequence[Findings]) -> AuditSummary:
    """What `summary.json` holds. A victim is compared with the first that met the same attacks."""
    comparisons: list[Comparison] = []
    for index, second in enumerate(findings):
        for base, first in enumerate(findings[:index]):
            if first.comparable_with(second):
                change = first.survival.compare(first.unbroken, second.survival, second.unbroken)
                comparisons.append({"first": base, "second": index, **change})
                break
    victims = [each.figures for each in findings]
    gates = [victim["passed"] for victim in victims if victim["passed"] is not None]
    metas = [meta for each in findings for meta in (each.meta, *(f.meta for f in each.files))]
    return {
        "format_version": FORMAT_VERSION,
        "zhadv": VERSION,
        "verdict": worst(victim["verdict"] for victim in victims),
        "passed": all(gates) if gates else None,
        "victims": victims,
        "comparisons": comparisons,
        "commands": [*filter(None, dict.fromkeys(meta.get("command") for meta in metas))],
    }


def _unedited_classes(outcomes: Sequence[RowOutcome]) -> list[str]:
    """The classes in which no attack could edit most of the rows that the victim got right."""
    balance: Counter[str] = Counter()
    for outcome in outcomes:
        for name in outcome.held:
            balance[name] += 1 if outcome.edited else -1
    return sorted(name for name, surplus in balance.items() if surplus < 0)


def _key(*parts: object) -> str:
    return json.dumps(parts, sort_keys=True)
