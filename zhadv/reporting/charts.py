"""The report's line charts. Positions are percentages of the plot, which charts.html draws."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from zhadv.auditing.estimates import RateEstimate
from zhadv.auditing.results import VictimResult
from zhadv.reporting.wording import Wording, rate_percent

# The share of the axis that a tick's label needs on a phone.
TICK_WIDTH = 0.12
# The most steps between the ticks on the axis of queries.
MOST_STEPS = 5

Point = Sequence[float]


class Line(NamedTuple):
    name: str
    points: list[Point]


class Chart(NamedTuple):
    #: The first is the main one.
    lines: list[Line]
    #: The position and the label of each tick on the horizontal axis.
    ticks: list[tuple[float, str]]
    #: The outline of the first line's confidence interval.
    band: Sequence[Point] = ()
    #: Where the verdict's rate lies, if the chart goes beyond it.
    limit: float | None = None


def line_charts(victim: VictimResult, say: Wording) -> dict[str, Chart]:
    """Those of the charts that the findings have something for."""
    charts = {"rate": _by_rate(victim, say), "queries": _by_queries(victim, say)}
    return {name: chart for name, chart in charts.items() if chart}


def _by_rate(victim: VictimResult, say: Wording) -> Chart | None:
    curves, accuracy = victim["by_rate"], victim["accuracy"]
    if not (curves and accuracy and curves["all"]):
        return None
    clean: RateEstimate = {"rate": 0, **accuracy["clean"]}
    every, end = [clean, *curves["all"]], curves["all"][-1]["rate"]

    def line(name: str, estimates: Iterable[RateEstimate]) -> Line:
        return Line(name, _placed(((each["rate"], each["value"]) for each in estimates), end))

    lines = [line(say("every_disguise" if victim["padding"] else "every_attack"), every)]
    if len(victim["runs"]) > 1:
        lines += [line(say.recipe(name), [clean, *own]) for name, own in curves["recipes"].items()]
    low, high = ([(each["rate"], each["interval"][side]) for each in every] for side in (0, 1))
    rates = [0.0]
    for rate in (each["rate"] for each in curves["all"]):
        if rate == end or min(rate - rates[-1], end - rate) >= TICK_WIDTH * end:
            rates.append(rate)
    stated = victim["rate"] or end
    return Chart(
        lines,
        [(100 * rate / end, rate_percent(rate)) for rate in rates],
        _placed([*low, *reversed(high)], end),
        100 * stated / end if stated < end else None,
    )


def _by_queries(victim: VictimResult, say: Wording) -> Chart | None:
    runs = [
        run
        for run in victim["runs"]
        if run["asks"] and run["success_rate"] is not None and run["stage"] == "rates"
    ]
    if not runs or not victim["accuracy"]:
        return None
    last = [int(run["by_queries"][-1][0]) for run in runs if run["by_queries"]]
    end = max(last or [run["query_budget"] or 1 for run in runs])
    lines = []
    for run in sorted(runs, key=lambda run: -(run["rate"] or 0)):
        steps: list[Point] = [(0, 0), *run["by_queries"], (end, run["success_rate"] or 0)]
        corners = (p for left, right in pairwise(steps) for p in (left, (right[0], left[1])))
        lines.append(Line(say.attack(run), _placed(corners, end)))
    power = 10 ** max(0, math.floor(math.log10(end / MOST_STEPS)))
    step = next(n * power for n in (1, 2, 5, 10) if n * power * MOST_STEPS >= end)
    return Chart(lines, [(100 * n / end, f"{n:,}") for n in range(0, end + 1, step)])


def _placed(points: Iterable[Point], end: float) -> list[Point]:
    """SVG counts down from the top."""
    return [(round(100 * x / end, 2), round(100 * (1 - share), 2)) for x, share in points]
