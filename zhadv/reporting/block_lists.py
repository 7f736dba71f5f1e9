"""A block list's audit, as a page and for the terminal."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table

from zhadv.auditing.block_lists.disguises import MIXED
from zhadv.auditing.block_lists.results import BlockListSummary, ListResult, Tally, WordResult
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.dataset import IN_MEMORY
from zhadv.reporting.commands import Command, unused_name
from zhadv.reporting.heat_map import SHADES
from zhadv.reporting.mending import MATCHER
from zhadv.reporting.rendering import render_page
from zhadv.reporting.terminal import percent, plain
from zhadv.reporting.wording import Wording, rate_percent

WORDS_IN_TERMINAL = 10
FORMS_IN_TERMINAL = 3


class Advice(NamedTuple):
    text: str
    command: Command | None = None


def write_block_list_page(path: Path, summary: BlockListSummary, say: Wording) -> None:
    victims = summary["victims"]
    last = victims[-1]["strategies"]
    render_page(
        path,
        "block_list.html",
        say,
        **summary,
        names=say.victims(victims),
        scope=list(_scope(summary, say)),
        leads=[list(_findings(summary, victim, say)) for victim in victims],
        changes=list(_changes(summary, say)),
        advice=list(_advice(summary, say)),
        strategies={
            name: say("list_mixed") if name == MIXED else say.strategy(name)
            for name in sorted(last, key=lambda name: last[name]["recall"] or 0)
        },
        by_word=_by_word(summary),
        shade=_shade,
    )


def block_list_summary(summary: BlockListSummary) -> RenderableType:
    say, victims = Wording("en"), summary["victims"]
    parts: list[RenderableType] = [*map(plain, _scope(summary, say))]
    for name, victim in zip(say.victims(victims), victims, strict=True):
        parts += ["", plain(f"{name}: {say('verdict_' + victim['verdict'])}", "bold")]
        parts += map(plain, _findings(summary, victim, say))
        if victim["first_error"]:
            parts.append(plain(victim["first_error"], "red"))
        table = Table("Word", "Missed", "For example", box=None, pad_edge=False)
        evaded = [word for word in victim["words"] if word["missed"]]
        for word in sorted(evaded, key=_importance)[:WORDS_IN_TERMINAL]:
            forms = [each["missed"][0] for each in word["strategies"].values() if each["missed"]]
            shown = "  ".join(forms[:FORMS_IN_TERMINAL])
            table.add_row(plain(word["word"]), f"{word['missed']} of {word['tried']}", plain(shown))
        parts += [table] if evaded else []
    return Group(*parts, *(Group("", plain(each)) for each in _changes(summary, say)))


def _scope(summary: BlockListSummary, say: Wording) -> Iterator[str]:
    words, data = summary["words"], summary["data"]
    is_whole = words["tested"] == words["listed"]
    tried = summary["victims"][0]["disguises"]["tried"]
    yield say("list_whole" if is_whole else "list_sampled", **words, tried=tried)
    if words["undisguised"]:
        yield say("list_undisguised", **words)
    if data:
        file = say("in_memory") if data["file"] == IN_MEMORY else data["file"]
        yield say("list_in_messages", **{**data, "file": file})
    else:
        yield say("list_alone")


def _findings(summary: BlockListSummary, victim: ListResult, say: Wording) -> Iterator[str]:
    yield from (say(f"list_{gap}", **victim) for gap in victim["incomplete"])
    if (disguises := victim["disguises"])["tried"]:
        counts = {"evaded": victim["words_evaded"], "tested": summary["words"]["tested"]}
        yield say("list_caught", share=percent(disguises["recall"]), **counts)
    if uncaught := sum(not word["caught"] for word in victim["words"]):
        yield say("list_uncaught", count=uncaught)
    if (messages := victim["messages"]) and messages["tried"]:
        yield say("list_escaped", **messages)
    if summary["fail_under"] is not None:
        yield say(f"gate_{victim['verdict']}", gate=rate_percent(summary["fail_under"]))


def _changes(summary: BlockListSummary, say: Wording) -> Iterator[str]:
    names = say.victims(summary["victims"])
    for change in summary["comparisons"]:
        pair = {"first": names[change["first"]], "second": names[change["second"]]}
        yield say("list_compared", **{**change, **pair})


def _advice(summary: BlockListSummary, say: Wording) -> Iterator[Advice]:
    if not any(victim["disguises"]["missed"] for victim in summary["victims"]):
        return
    specs = [VictimSpec(victim["victim"]) for victim in summary["victims"]]
    command = Command.parse(next(iter(summary["commands"]), None))
    if matchers := [spec for spec in specs if spec.kind == MATCHER]:
        check = Command.new("match", "CLEAN_TEXTS", words=matchers[0].argument)
        yield Advice(say("list_do_check"), check.changed(out=unused_name("hits", ".jsonl")))
        yield Advice(say("list_do_add"))
    elif lists := [spec for spec in specs if spec.kind == "keywords"]:
        if not summary["commands"]:
            command = Command.new("audit")
        both = [lists[0].spec, f"{MATCHER}:{lists[0].argument}"]
        again = command.without_victim().changed(out=unused_name("audit-matched"), victim=both)
        yield Advice(say("list_do_match"), again)


def _by_word(summary: BlockListSummary) -> list[tuple[WordResult, ...]]:
    """For each word, every victim's result. The last victim is taken for the one to improve."""
    rows = zip(*(victim["words"] for victim in summary["victims"]), strict=True)
    return sorted(rows, key=lambda row: _importance(row[-1]))


def _importance(word: WordResult) -> tuple[int, float]:
    return -word["messages"], 1 if word["recall"] is None else word["recall"]


def _shade(tally: Tally) -> int:
    return bisect_left(SHADES, tally["missed"] / max(tally["tried"], 1))
