"""Reads one run: its own figures, and what it did to each row."""

from collections import Counter
from itertools import accumulate
from typing import cast

from zhadv.auditing.results import RunResult, RunTotals
from zhadv.auditing.survival import RowOutcome
from zhadv.core.progress import progress
from zhadv.core.rows import label_names
from zhadv.data.run_file import RunFile
from zhadv.engine.metrics import Tally


def read_run(file: RunFile, index: int, outcomes: dict[int, RowOutcome]) -> RunResult:
    """Add a run's records to the rows' outcomes, and give the run's own figures."""
    tally, settings = Tally(), file.meta.get("settings", {})
    successes: Counter[int] = Counter()
    stage = file.meta.get("stage", "rates")
    kind = {"padded": stage == "padding", "replayed": bool(file.meta.get("replayed"))}
    with progress(f"Reading {file.path.name}", file.meta.get("summary", {}).get("rows", 0)) as step:
        for record in file.records():
            tally.add(record)
            step(1)
            labels = label_names(record["label"])
            if record["label"] is not None and (record["before"] or record["status"] == "error"):
                if record["id"] not in outcomes:
                    outcomes[record["id"]] = RowOutcome(labels, isinstance(record["label"], tuple))
                outcomes[record["id"]].add(index, record, **kind)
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
