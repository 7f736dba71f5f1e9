"""A report's examples: packed for the page, or as the rows of a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from zhadv.auditing.findings import Findings
from zhadv.auditing.results import VictimResult
from zhadv.core.record import EditRecord, Record, Verdict
from zhadv.core.rows import label_names
from zhadv.reporting.heat_map import HeatMap
from zhadv.reporting.wording import Wording

STATUSES = ("success", "rejected", "error", "failed", "generated", "skipped")
# Where a packed record holds its edits: start, end, replacement and strategy for each in turn.
EDITS = 6
# Padding adds whole sentences, and the glossary has only a line for each strategy.
LONGEST_SAMPLE = 12


def example_rows(findings: Sequence[Findings]) -> Iterator[dict[str, Any]]:
    for group, place, record in _records(findings):
        figures = findings[group].figures
        run = figures["runs"][place]
        text, before, after = record["text"], record["before"], record["after"]
        yield {
            "run": run["file"],
            "victim": figures["victim"],
            "attack": run["attack"],
            "rate": run["rate"],
            "id": record["id"],
            "label": ", ".join(label_names(record["label"])),
            "text": text,
            "adversarial": record["adversarial"],
            "edits": "; ".join(
                f"{edit['strategy']}: {text[edit['start'] : edit['end']]} → {edit['replacement']}"
                for edit in record["edits"]
            ),
            "status": record["status"],
            "stop_reason": record["stop_reason"],
            "queries": record["queries"],
            "label_before": _given(before),
            "score_before": before and before["score"],
            "label_after": _given(after),
            "score_after": after and after["score"],
            "error": record.get("error"),
        }


class PackedExamples:
    """Every record, in the arrays that examples.js reads. What repeats is stored once."""

    def __init__(self, findings: Sequence[Findings], say: Wording) -> None:
        self._findings, self._say = findings, say
        self._strings: dict[str, int] = {}
        self._labels: dict[tuple[str, ...], int] = {}
        #: For each strategy, one of its edits, such as "讨厌 → taoyan".
        self.samples: dict[str, str] = {}
        # Ties fall in an order that mixes the runs, so that the first page is not all one strategy.
        ranked = []
        for group, place, record in _records(findings):
            rank = (*_rank(record), hash((place, record["id"])))
            ranked.append((rank, self._packed(group, place, record)))
        self._rows = [row for _, row in sorted(ranked, key=itemgetter(0))]

    def for_script(self, heat_maps: Sequence[HeatMap | None]) -> dict[str, Any]:
        say, victims = self._say, [each.figures for each in self._findings]
        places = defaultdict(list)
        for at, row in enumerate(self._rows):
            places[tuple(row[:3])].append(at)

        def breaking(group: int, run: int, row: int, strategy: str) -> int:
            """A replay has several records of a row. They are sorted with the breaks first."""
            used = self._strings[strategy]
            return next(at for at in places[group, run, row] if used in self._rows[at][EDITS][3::4])

        cells = {
            cell.key: [
                group,
                strategy,
                label,
                sorted(
                    breaking(group, run, row, strategy)
                    for row, runs in cell.broken.items()
                    for run in runs
                ),
            ]
            for group, heat_map in enumerate(heat_maps)
            for (strategy, label), cell in (heat_map.cells if heat_map else {}).items()
            if cell.broken
        }
        return {
            "strings": list(self._strings),
            "labels": list(self._labels),
            "attacks": [[say.attack(run) for run in victim["runs"]] for victim in victims],
            "statuses": STATUSES,
            "rows": self._rows,
            "cells": cells,
            "strategyNames": [(name, say.strategy(name)) for name in self.samples],
            "coverage": list(dict.fromkeys(_coverage(victim, say) for victim in victims)),
            "say": say.table["script"],
        }

    def _packed(self, group: int, place: int, record: Record) -> list[Any]:
        text, edits, error = record["text"], [], record.get("error")
        for edit in record["edits"]:
            start, end, strategy = edit["start"], edit["end"], edit["strategy"]
            edits += [start, end, edit["replacement"], self._string(strategy)]
            if strategy not in self.samples:
                self.samples[strategy] = _sample(text, edit)
        note = None
        if error:
            note = self._say.error(error)
        elif record["status"] in ("skipped", "failed"):
            note = self._say.table["stop_reasons"].get(record["stop_reason"])
        return [
            group,
            place,
            record["id"],
            self._labels.setdefault(label_names(record["label"]), len(self._labels)),
            _status(record),
            self._string(text),
            edits,
            self._verdict(record["before"]),
            self._verdict(record["after"]),
            self._string(note or ""),
            self._string(error or ""),
        ]

    def _string(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def _verdict(self, given: Verdict | None) -> list[Any] | None:
        if not given:
            return None
        return [self._string(_given(given) or "∅"), given["score"] and round(given["score"], 2)]


def _status(record: Record) -> int:
    """The page tells a success that a review rejected from other skipped records."""
    reason: str = record["stop_reason"]
    return STATUSES.index(reason if reason == "rejected" else record["status"])


def _rank(record: Record) -> tuple[int, float]:
    """Breaks come first, from the smallest. Failed attacks go by how near they came."""
    after = record["after"] if record["status"] == "failed" else None
    nearness = after["score"] if after and after["score"] is not None else None
    return _status(record), record["cost"] if nearness is None else nearness


def _coverage(victim: VictimResult, say: Wording) -> str:
    """Why a row of the data may be missing from the examples."""
    if not (sample := victim["sample"]):
        return say("covers_first", rows=max((run["rows"] for run in victim["runs"]), default=0))
    sentences = [say("covers_sample", rows=sample["rows"], total=sum(sample["strata"].values()))]
    if left_out := sample.get("training_rows"):
        sentences.append(say("why_training_rows", rows=left_out))
    if victim["untested"]:
        sentences.append(say("why_untested", **victim))
    return say("space").join(sentences)


def _sample(text: str, edit: EditRecord) -> str:
    """An insertion gets a character on each side, without which it would make no sense."""
    start, end, new = edit["start"], edit["end"], edit["replacement"]
    left, right = (text[:start][-1:], text[end : end + 1]) if start == end else ("", "")
    new = new if len(new) <= LONGEST_SAMPLE else new[:LONGEST_SAMPLE] + "…"
    return f"{left}{text[start:end]}{right} → {left}{new}{right}"


def _records(findings: Sequence[Findings]) -> Iterator[tuple[int, int, Record]]:
    """Each record, with the place of its victim and the place of its run among that victim's."""
    for group, each in enumerate(findings):
        for place, (run, file) in enumerate(zip(each.figures["runs"], each.files, strict=True)):
            for record in file.records():
                # An audit's later runs repeat the rows that they had no need to attack.
                repeated = run["asks"] and record["status"] == "skipped" and not record["queries"]
                if not (repeated and place):
                    yield group, place, record


def _given(verdict: Verdict | None) -> str:
    return ", ".join(label_names(verdict["label"])) if verdict else ""
