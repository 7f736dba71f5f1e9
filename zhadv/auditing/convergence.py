"""Whether the last search was still breaking rows when its budget ended."""

from collections import Counter
from collections.abc import Iterable, Mapping

from zhadv.auditing.estimates import ClassResult
from zhadv.auditing.results import Unfinished
from zhadv.core.record import Record
from zhadv.core.rows import label_names

# With a smaller budget than this, a search has shown too little to extrapolate from.
TELLING_BUDGET = 30
# Without a gate, a figure is in doubt if more queries would move it by this much.
NOTABLE_FALL = 0.05
# One late success is as likely to be luck as a trend.
FEWEST_LATE_SUCCESSES = 2


def unfinished(
    records: Iterable[Record],
    budget: int,
    classes: Mapping[str, ClassResult],
    gate: float | None,
) -> Unfinished | None:
    """What more queries would cost, if they could change the verdict on the gated `classes`.

    Successes come at about the same rate on a logarithmic scale of queries. So twice the budget is
    expected to break as many rows again as the later half of this budget did.
    """
    cut_off: Counter[str] = Counter()
    late: Counter[str] = Counter()
    rows = 0
    for record in records:
        if record["stop_reason"] == "out_of_queries":
            cut_off.update(label_names(record["label"]))
            rows += 1
        elif record["status"] == "success" and record["queries"] > budget / 2:
            late.update(label_names(record["label"]))
    expected = cut_off if budget < TELLING_BUDGET else cut_off & late
    falls = {name: expected[name] / result["rows"] for name, result in classes.items()}
    recalls = {name: result["attacked"]["value"] for name, result in classes.items()}
    if gate is None:
        doubted = [
            name
            for name, fall in falls.items()
            if fall >= NOTABLE_FALL and expected[name] >= FEWEST_LATE_SUCCESSES
        ]
    elif min(recalls.values(), default=0) >= gate:
        doubted = [name for name, fall in falls.items() if recalls[name] - fall < gate - 1e-9]
    else:
        return None  # it has failed, and more queries cannot undo that
    if not doubted:
        return None
    wanted = max(2 * budget, 2 * TELLING_BUDGET)
    more = rows * (wanted - budget)
    return Unfinished(labels=doubted, rows=rows, survivor_budget=wanted, more_queries=more)
