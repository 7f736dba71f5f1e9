"""Decides whether a victim passes. A broken or partial audit never does."""

from collections.abc import Iterable
from typing import get_args

from zhadv.auditing.results import AuditVerdict, Decision, Facts, Gap, Gate


def decide(facts: Facts) -> Decision:
    if facts["victim"] is None:
        return {"verdict": "no_victim", "passed": None, "incomplete": [], "failed": []}
    failed = _failed(facts)
    incomplete = _gaps(facts, failing=bool(failed))
    # `--fpr` can fail a victim, but alone it says nothing of robustness, and so cannot pass one.
    has_gate = facts["fail_under"] is not None or facts["baseline"] or failed
    passed = not incomplete and not failed if has_gate else None
    verdict: AuditVerdict = "fail" if failed else "pass" if has_gate else "measured"
    verdict = "incomplete" if incomplete else verdict
    return {"verdict": verdict, "passed": passed, "incomplete": incomplete, "failed": failed}


def _failed(facts: Facts) -> list[Gate]:
    gate, cutoff, baseline = facts["fail_under"], facts["cutoff"], facts["baseline"]
    gated = filter(None, (facts["weakest"], facts["least_specific"]))
    gates: dict[Gate, object] = {
        "fail_under": gate is not None and any(estimate["value"] < gate for estimate in gated),
        "fpr": cutoff and not cutoff["met"],
        "baseline": baseline and any(change["worse"] for change in baseline["changes"]),
    }
    return [name for name, failed in gates.items() if failed]


def _gaps(facts: Facts, *, failing: bool) -> list[Gap]:
    sampled = facts["sample"]["classes"] if facts["sample"] and not facts["untested"] else {}
    wanted = sampled.keys() & (facts["gated"] or sampled)
    review, gate = facts["review"], facts["fail_under"] or 0
    gaps: dict[Gap, object] = {
        "errors": facts["errors"],
        "untested": facts["untested"],
        "nothing_attacked": not facts["attacked"],
        "class_unedited": facts["attacked"] and facts["unedited_classes"],
        # A class may have only training rows, or be missed by the draws made for rarer labels.
        "class_missing": wanted - set(facts["classes"] or ()),
        "unfinished": facts["unfinished"],
        "weaker_than_baseline": facts["weaker_runs"] and not failing,
        # The gate is met only thanks to rows whose search ended at a text that was then rejected.
        "reopened": review and not failing and review["weakest_before"]["value"] < gate,
    }
    return [gap for gap, found in gaps.items() if found]


def worst(verdicts: Iterable[AuditVerdict]) -> AuditVerdict:
    return min(verdicts, key=get_args(AuditVerdict).index)
