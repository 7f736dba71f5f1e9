"""Which strategy broke which class, with the records behind each figure."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

from zhadv.auditing.findings import Findings
from zhadv.auditing.measures import up_to

# An A4 page has room for this many columns beside the names of the classes.
MOST_COLUMNS = 22
# Where each darker shade begins. They are fixed, so that two victims' maps can be compared.
SHADES = (0, 0.1, 0.2, 0.4, 0.6, 0.8)


class Cell(NamedTuple):
    #: Names it in the page's address.
    key: str
    #: The share in percent. It is never rounded to none or to all.
    text: str
    shade: int
    #: How many of the class's rows were right when clean.
    right: int
    #: For each row that was broken, the places of the runs that broke it.
    broken: dict[int, list[int]]


class HeatMap(NamedTuple):
    #: The weakest first.
    classes: list[str]
    #: The most harmful first, in as many tables as a printed page needs.
    tables: list[list[str]]
    #: By strategy and class.
    cells: dict[tuple[str, str], Cell]


def heat_map(findings: Findings, place: int) -> HeatMap | None:
    """The map of the victim at `place` in the report, or None if it has nothing to show."""
    results, classes = findings.figures["strategies"], findings.figures["classes"]
    if not (results and classes and (shares := results["broken"])):
        return None
    labels = sorted(classes, key=lambda label: classes[label]["attacked"]["value"])
    strategies = sorted(shares, key=lambda name: -sum(s or 0 for s in shares[name].values()))
    right = Counter(label for outcome in findings.survival.outcomes for label in outcome.held)
    broken = _broken_rows(findings, results["alone"])
    cells = {}
    for column, strategy in enumerate(strategies):
        for row, label in enumerate(labels):
            share, key = shares[strategy][label], f"{place}.{column}.{row}"
            shade = bisect_left(SHADES, share or 0)
            rows = broken.get((strategy, label), {})
            cells[strategy, label] = Cell(key, _percent(share), shade, right[label], rows)
    width = math.ceil(len(strategies) / math.ceil(len(strategies) / MOST_COLUMNS))
    tables = [strategies[at : at + width] for at in range(0, len(strategies), width)]
    return HeatMap(labels, tables, cells)


def _broken_rows(findings: Findings, alone: bool) -> dict[tuple[str, str], dict[int, list[int]]]:
    runs = findings.figures["runs"]
    counted = up_to(runs, findings.figures["rate"])
    if alone:
        counted = {at for at in counted if runs[at]["strategy"] and runs[at]["stage"] != "padding"}
    found: defaultdict[tuple[str, str], dict[int, list[int]]] = defaultdict(dict)
    for row, outcome in zip(findings.ids, findings.survival.outcomes, strict=True):
        for run in counted.intersection(outcome.broken_by):
            for strategy in outcome.broken_by[run]:
                for label in outcome.held:
                    found[strategy, label].setdefault(row, []).append(run)
    return found


def _percent(share: float | None) -> str:
    if share is None:
        return "–"
    return str(min(max(round(100 * share), 1), 99) if 0 < share < 1 else round(100 * share))
