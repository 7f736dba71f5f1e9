"""Sorts runs into groups that can be summed up together, and works out each group's figures."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, cast

from zhadv.auditing.convergence import unfinished
from zhadv.auditing.measures import measure, up_to
from zhadv.auditing.results import (
    AuditSummary,
    Comparison,
    Facts,
    RunResult,
    RunTotals,
    VictimResult,
)
from zhadv.auditing.survival import RowOutcome, Survival
from zhadv.auditing.verdict import decide, worst
from zhadv.core.progress import progress
from zhadv.core.rows import label_names
from zhadv.core.version import VERSION
from zhadv.data.run_file import RunFile
from zhadv.engine.metrics import Tally

FORMAT_VERSION = 1


class Findings:
    """Runs against one victim on the same rows. `meta` is the metadata that they share."""

    def __init__(self, meta: Mapping[str, Any], files: Sequence[RunFile]) -> None:
        self.meta, self.files = meta, files
        audit, settings = meta.get("audit", {}), meta.get("settings", {})
        outcomes: dict[int, RowOutcome] = {}
        runs = [_read_run(file, index, outcomes) for index, file in enumerate(files)]
        # An audit's gate and rate speak only for all of its runs together.
        gate = audit if audit.get("runs") == len(files) else {}
        rate = gate.get("rate") or max((run["rate"] or 0 for run in runs), default=0) or None
        self.ids = sorted(row for row, outcome in outcomes.items() if outcome.tested == len(files))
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
        if gate and runs and runs[-1]["stage"] == "survivors" and (classes := facts["classes"]):
            in_gate = {name: classes[name] for name in classes if not gated or name in gated}
            budget, records = runs[-1]["query_budget"] or 0, files[-1].records()
            facts["unfinished"] = unfinished(records, budget, in_gate, facts["fail_under"])
        self.figures: VictimResult = {**facts, **decide(facts)}

    def comparable_with(self, other: "Findings") -> bool:
        """The same rows and the same attacks, so that only the victim differs."""

        def conditions(findings: Findings) -> object:
            # Each victim's survivors get what is left of its own budget.
            cheap = (f.meta for f in findings.files if f.meta.get("stage") != "survivors")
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


def _read_run(file: RunFile, index: int, outcomes: dict[int, RowOutcome]) -> RunResult:
    """Add a run's records to the rows' outcomes, and give the run's own figures."""
    tally, settings = Tally(), file.meta.get("settings", {})
    successes: Counter[int] = Counter()
    stage = file.meta.get("stage", "rates")
    with progress(f"Reading {file.path.name}", file.meta.get("summary", {}).get("rows", 0)) as step:
        for record in file.records():
            tally.add(record)
            step(1)
            labels = label_names(record["label"])
            if record["label"] is not None and (record["before"] or record["status"] == "error"):
                if record["id"] not in outcomes:
                    outcomes[record["id"]] = RowOutcome(labels, isinstance(record["label"], tuple))
                outcomes[record["id"]].add(index, record, padded=stage == "padding")
            if record["status"] == "success":
                successes[record["queries"]] += 1
    summary, recipe = tally.summary(), settings.get("recipe", file.path.stem)
    strategies = settings.get("strategies") or []
    strategy = strategies[0] if len(strategies) == 1 else None
    asks = not file.meta.get("blind", True)
    steps = sorted(successes) if asks else []
    contested = summary["success"] + summary["failed"]
    totals = accumulate(successes[queries] for queries in steps)
    folder = f"{file.path.resolve().parent.name}/" if "audit" in file.meta else ""
    return {
        "file": folder + file.path.name,
        "attack": f"{recipe} ({strategy})" if strategy and strategy != recipe else recipe,
        "strategy": strategy,
        "rate": None if stage == "padding" else settings.get("rate"),
        "asks": asks,
        "stage": stage,
        "query_budget": settings.get("query_budget"),
        **cast(RunTotals, {name: summary[name] for name in RunTotals.__annotations__}),
        "by_queries": [[q, total / contested] for q, total in zip(steps, totals, strict=True)],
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
