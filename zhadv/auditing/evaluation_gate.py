"""`evaluate --fail-under`: the gate on texts that are only scored."""

from collections.abc import Sequence
from typing import Any

from zhadv.engine.metrics import Summary


def decide_evaluation(
    run: Summary | None, summary: Summary, fail_under: float | None, gated: Sequence[str]
) -> dict[str, Any]:
    """The `weakest` recall on disguised text, and whether it `passed`. A broken run never does.

    `run` has the figures of the run file, if there is one, and `summary` those of the pairs too.
    """
    recalls = [
        {"label": name, "value": figures["recall_after"], "source": "run"}
        for name, figures in (run["classes"] if run else {}).items()
    ]
    recalls += [
        {"label": name, "value": figures["attacked"]["value"], "source": "pairs"}
        for name, figures in (summary["pairs"]["classes"] if summary["pairs"] else {}).items()
    ]
    recalls = [each for each in recalls if not gated or each["label"] in gated]
    known = [each for each in recalls if each["value"] is not None]
    weakest = min(known, key=lambda each: each["value"], default=None)
    gaps = {
        "errors": summary["errors"],
        "nothing_attacked": run and not run["strategies"],
        "class_missing": not known or len(known) < len(recalls) or _lacks(known, gated),
    }
    incomplete = [gap for gap, found in gaps.items() if found]
    passed = None
    if fail_under is not None:
        passed = not incomplete and weakest is not None and weakest["value"] >= fail_under
    return {
        "weakest": weakest,
        "fail_under": fail_under,
        "passed": passed,
        "incomplete": incomplete,
    }


def _lacks(recalls: Sequence[dict[str, Any]], gated: Sequence[str]) -> bool:
    return not {each["label"] for each in recalls}.issuperset(gated)
