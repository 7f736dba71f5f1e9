"""Sentences on an audit's cut-off, its baseline, the user's pairs and the review."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from zhadv.auditing.results import BaselineResult, Cutoff, PairResults, ReviewResult
from zhadv.reporting.terminal import percent

# The clearest drops, and the weakest classes. The tables have the rest.
MOST_LINES_OF_A_KIND = 3

Say = Callable[..., str]


def gate_lines(victim: Mapping[str, Any], say: Say) -> list[str]:
    parts: dict[str, Callable[[Any, Say], Iterator[str]]] = {
        "cutoff": cutoff_lines,
        "baseline": baseline_lines,
        "pairs": pair_lines,
        "review": review_lines,
    }
    return [line for name in parts if victim[name] for line in parts[name](victim[name], say)]


def cutoff_lines(cutoff: Cutoff, say: Say) -> Iterator[str]:
    values = {**cutoff, "fpr": f"{cutoff['fpr'] * 100:g}%"}
    yield say("cutoff_none" if cutoff["threshold"] is None else "cutoff", **values)
    if held_out := cutoff["held_out"]:
        yield say("cutoff_held_out", share=percent(held_out["value"]))
    if not cutoff["met"]:
        yield say("cutoff_missed", **values)


def baseline_lines(baseline: BaselineResult, say: Say) -> Iterator[str]:
    drops = [change for change in baseline["changes"] if change["worse"]]
    for drop in drops[:MOST_LINES_OF_A_KIND]:
        yield say(
            "baseline_worse",
            folder=baseline["folder"],
            measure=say(f"measure_{drop['measure']}"),
            label=say("all_classes" if drop["label"] is None else "one_class", **drop),
            before=percent(drop["before"]),
            after=percent(drop["after"]),
            p_value=drop["p_value"],
        )
    if baseline["changes"] and not drops:
        yield say("baseline_held", **baseline)
    if baseline["missing"]:
        yield say("baseline_missing", **baseline)
    if baseline["replay"]["texts"]:
        yield say("replay", **baseline["replay"])
    if baseline["replay"]["returned"]:
        yield say("replay_returned", **baseline["replay"])


def pair_lines(pairs: PairResults, say: Say) -> Iterator[str]:
    classes = sorted(pairs["classes"].items(), key=lambda item: item[1]["attacked"]["value"])
    for label, result in classes[:MOST_LINES_OF_A_KIND]:
        clean, attacked = percent(result["clean"]["value"]), percent(result["attacked"]["value"])
        yield say("pairs_class", label=label, rows=result["rows"], clean=clean, attacked=attacked)
    if unchanged := pairs["unchanged"]:
        yield say("pairs_unlabelled", **pairs, share=percent(unchanged["value"]))
    if pairs["left_out"]:
        yield say("pairs_left_out", **pairs)


def review_lines(review: ReviewResult, say: Say) -> Iterator[str]:
    yield say("review", **review, before=percent(review["weakest_before"]["value"]))
    if review["reopened"]:
        yield say("review_reopened", **review)
