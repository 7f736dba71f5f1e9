"""The verdict of an audit or an evaluation, for the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table

from zhadv.auditing.results import AuditSummary, PairResults
from zhadv.engine.metrics import EXAMPLES, LONGEST_EXAMPLE, Summary
from zhadv.reporting.comparing import compare
from zhadv.reporting.terminal import MAX_CLASSES_SHOWN, percent, plain, run_summary
from zhadv.reporting.wording import Wording, points, rate_percent

_STYLES = {"pass": "bold green", "fail": "bold red", "incomplete": "bold yellow"}


def audit_summary(summary: AuditSummary) -> RenderableType:
    say, victims = Wording("en"), summary["victims"]
    parts: list[RenderableType] = []
    for victim in victims:
        parts += ["", *_victim(victim, say)]
    for change in summary["comparisons"]:
        first, second = (victims[place]["victim"] for place in (change["first"], change["second"]))
        parts += ["", plain(say("comparison", first=first, second=second), "bold")]
        parts += map(plain, compare(summary, change, say).sentences)
        parts.append(_table(change, points))
    return Group(*parts)


def evaluation_summary(summary: Summary, *, has_run: bool) -> RenderableType:
    say, pairs = Wording("en"), summary["pairs"]
    parts: list[RenderableType] = [Rule(plain(summary["victim"]))]
    if has_run:
        parts += [run_summary(summary), ""] if pairs else [run_summary(summary)]
    elif summary["errors"]:
        parts.append(plain(say("pairs_errors", **summary), "red"))
    if pairs:
        parts += _pairs(pairs, say)
    if summary["passed"] is not None:
        verdict = "incomplete" if summary["incomplete"] else "pass" if summary["passed"] else "fail"
        parts += ["", plain(say(f"verdict_{verdict}"), _STYLES[verdict])]
        parts += [plain(say(f"evaluation_{gap}")) for gap in summary["incomplete"]]
        if weakest := summary["weakest"]:
            found = {"label": weakest["label"], "recall": percent(weakest["value"])}
            gate = rate_percent(summary["fail_under"])
            parts.append(plain(say("evaluation_weakest", **found, gate=gate)))
    return Group(*parts)


def _pairs(pairs: PairResults, say: Wording) -> Iterator[RenderableType]:
    yield plain(say("pairs_heading", **pairs), "bold")
    if pairs["classes"]:
        yield _table(pairs, percent, ("Plain", "Disguised"))
    if unchanged := pairs["unchanged"]:
        yield plain(say("pairs_unlabelled", **pairs, share=percent(unchanged["value"])))
    for missed in pairs["missed"][:EXAMPLES]:
        text, disguised = missed["text"][:LONGEST_EXAMPLE], missed["disguised"][:LONGEST_EXAMPLE]
        yield ""
        yield plain(f"- {text}") + plain(f"  {missed['label']}", "dim")
        yield plain(f"+ {disguised}") + plain(f"  {missed['given']}", "dim")


def _victim(victim: Mapping[str, Any], say: Wording) -> Iterator[RenderableType]:
    verdict = say(f"verdict_{victim['verdict']}")
    yield plain(f"{victim['victim']}: {verdict}", _STYLES.get(victim["verdict"], "bold"))
    yield from map(plain, say.verdict(victim))
    if victim["accuracy"]:
        yield _table(victim, percent)
        if victim["pairs"] and victim["pairs"]["classes"]:
            yield _table(victim["pairs"], percent, ("Your pairs, plain", "Disguised"))
        yield plain(say("note_survival", rate=rate_percent(victim["rate"])), "dim")
        yield plain(say("note_weights"), "dim")
        if victim["unedited"]:
            yield plain(say("note_unedited", **victim), "dim")
    yield plain(say("queries_spent", **victim["queries"]), "dim")


def _table(
    figures: Mapping[str, Any],
    show: Callable[[float], str],
    headings: Sequence[str] = ("Clean", "Under attack"),
) -> Table:
    def cells(row: Mapping[str, Any]) -> Iterator[str]:
        for estimate in (row["clean"], row["attacked"]):
            low, high = map(show, estimate["interval"])
            yield f"{show(estimate['value'])} ({low} to {high})"

    table = Table("", box=None, pad_edge=False)
    for heading in headings:
        table.add_column(f"{heading} (95% CI)", justify="right")
    if "accuracy" in figures:
        table.add_row("Accuracy", *cells(figures["accuracy"]), style="bold")
    classes = sorted(figures["classes"].items(), key=lambda item: item[1]["attacked"]["value"])
    for name, row in classes[:MAX_CLASSES_SHOWN]:
        table.add_row(plain(f"Recall of {name}"), *cells(row))
    if len(classes) > MAX_CLASSES_SHOWN:
        table.caption = "The weakest classes. --json lists them all."
    return table
