"""The figures of one victim, from what became of each row."""

from collections.abc import Mapping, Sequence
from typing import cast

from zhadv.auditing.estimates import ClassResult, LabelEstimate, RateEstimate
from zhadv.auditing.results import Measures, RunResult
from zhadv.auditing.survival import Survival


def up_to(runs: Sequence[RunResult], rate: float | None) -> set[int]:
    return {index for index, run in enumerate(runs) if (run["rate"] or 0) <= (rate or 0)}


def weakest_class(
    classes: Mapping[str, ClassResult], gated: Sequence[str] | None
) -> LabelEstimate | None:
    """The lowest recall under attack among the `gated` classes, or among all."""
    named = (name for name in classes if name in (gated or classes))
    recalls: list[LabelEstimate] = [{"label": name, **classes[name]["attacked"]} for name in named]
    return min(recalls, key=lambda estimate: estimate["value"], default=None)


def measure(
    survival: Survival, runs: Sequence[RunResult], rate: float | None, gated: Sequence[str] | None
) -> Measures:
    """Padding, and the attacks up to `rate`, count. `gated` names the classes in the gate."""
    counted = up_to(runs, rate)
    unbroken = survival.unbroken(counted)
    classes = survival.recalls(unbroken)
    if not (named := [name for name in classes if name in (gated or classes)]):
        return cast(Measures, dict.fromkeys(Measures.__annotations__))
    # With one label per row, a false label already costs another class its recall.
    specificities: list[LabelEstimate] = []
    for name in named if any(outcome.multi_label for outcome in survival.outcomes) else ():
        if estimate := survival.specificity(name):
            classes[name]["specificity"] = estimate
            specificities.append({"label": name, **estimate})

    padding = {index for index, run in enumerate(runs) if run["stage"] == "padding"}
    padded, disguised = (
        survival.recalls(survival.unbroken(r)) for r in (padding, counted - padding)
    )

    def curve(recipe: str | None) -> list[RateEstimate]:
        own = {index for index, run in enumerate(runs) if recipe in (None, run["attack"])} - padding
        return [
            {"rate": each, **survival.accuracy(survival.unbroken(own & up_to(runs, each)))}
            for each in sorted(filter(None, {runs[index]["rate"] for index in own}))
        ]

    alone = {
        index: only for index in sorted(counted - padding) if (only := runs[index]["strategy"])
    }
    used = {name for o in survival.outcomes for names in o.broken_by.values() for name in names}
    mixed = dict.fromkeys(
        run["attack"] for run in runs if not run["strategy"] and run["stage"] == "rates"
    )
    return {
        "accuracy": {"clean": survival.accuracy(), "attacked": survival.accuracy(unbroken)},
        "classes": classes,
        "weakest": weakest_class(classes, gated),
        "least_specific": min(specificities, key=lambda each: each["value"], default=None),
        "by_rate": {"all": curve(None), "recipes": {name: curve(name) for name in mixed}},
        "strategies": {
            "alone": bool(alone),
            "broken": {
                name: survival.share_broken(name, alone or counted)
                for name in alone.values() or sorted(used)
            },
        },
        "padding": {
            name: {"padded": padded[name]["attacked"], "disguised": disguised[name]["attacked"]}
            for name in named
        }
        if padding
        else None,
        "words": survival.leaned_on(),
    }
