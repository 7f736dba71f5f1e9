"""What became of each row, in a form that a later audit can be compared with."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypedDict, get_args

from zhadv.auditing.keys import disguise_key, row_key
from zhadv.auditing.paired_test import SIGNIFICANCE, adjusted_p_values
from zhadv.auditing.results import Change, Measure, Replay
from zhadv.core.record import Record
from zhadv.core.rows import label_names
from zhadv.data.run_file import RunFile

# The name of a measure's trial, if it has only one.
ONLY = ""


class RowTrials(TypedDict):
    labels: list[str]
    #: The true labels that the victim gave the clean text or, for a pair, the disguised one.
    held: list[str]
    #: False for a pair, and for a clean row that was not attacked.
    sampled: bool
    #: For each measure, whether the row came through each trial, by the trial's name.
    trials: dict[Measure, dict[str, bool]]


#: By the key of the row, or of the pair.
Trials = dict[str, RowTrials]


def counted_runs(files: Iterable[RunFile], rate: float) -> list[RunFile]:
    """The runs that an audit's verdict counts."""
    return [
        file
        for file in files
        if file.meta.get("stage") == "padding" or file.meta["settings"]["rate"] <= rate
    ]


def read_trials(
    files: Iterable[RunFile],
    pairs: RunFile | None,
    clean: RunFile | None,
    ruled_out: Callable[[Record], bool] = lambda record: False,
    budgets: Mapping[str, int] | None = None,
) -> Trials:
    """A trial is left out if its success is `ruled_out`, since nothing shows what else would do.

    A success that took more queries than its run has in `budgets` does not count.
    """
    rows: Trials = {}
    unknown: set[str] = set()
    for file in files:
        name, budget = file.path.stem, (budgets or {}).get(file.path.stem)
        for record in filter(lambda record: record["before"], file.records()):
            key = row_key(record)
            trials = (rows.get(key) or rows.setdefault(key, _clean_row(record)))["trials"]
            broke = record["status"] == "success" and record["queries"] <= (budget or 1e18)
            if file.meta.get("replayed"):
                # Not one of the attacks: the baseline was never tried on what broke it by luck.
                trials.setdefault("replayed", {})[disguise_key(record)] = not broke
            elif broke and ruled_out(record):
                unknown.add(key)
            else:
                trials["attacked"][ONLY] &= not broke
                if file.meta.get("blind"):
                    trials.setdefault("average", {})[name] = not broke
    for key in unknown:
        if rows[key]["trials"]["attacked"][ONLY]:
            del rows[key]["trials"]["attacked"]
    for record in clean.records() if clean else ():
        # A row with an error counts as missed.
        given = label_names(record["before"] and record["before"]["label"])
        rows.setdefault(row_key(record), _row(record, given, "clean"))
    for record in pairs.records() if pairs else ():
        if record["label"] and (after := record["after"]):
            rows[disguise_key(record)] = _row(record, label_names(after["label"]), "pairs")
    return rows


def _clean_row(record: Record) -> RowTrials:
    given = label_names(record["before"] and record["before"]["label"])
    row = _row(record, given, "clean", "attacked")
    if isinstance(record["label"], tuple):
        row["trials"]["specific"] = {ONLY: set(given) <= set(record["label"])}
    return row


def _row(record: Record, given: Collection[str], *measures: Measure) -> RowTrials:
    labels = list(label_names(record["label"]))
    held = [name for name in labels if name in given]
    trials = {each: {ONLY: True} for each in measures}
    return {"labels": labels, "held": held, "sampled": "attacked" in measures, "trials": trials}


def sampled_keys(trials: Trials) -> set[str]:
    return {key for key, row in trials.items() if row["sampled"]}


def compare_trials(
    then: Trials, now: Trials, gated: Sequence[str] | None, tolerance: float
) -> list[Change]:
    """Each figure that both audits measured, the clearest drop first."""
    figures: defaultdict[tuple[str | None, Measure], dict[int, tuple[float, float]]]
    figures = defaultdict(dict)
    for row, key in enumerate(sorted(then.keys() & now.keys())):
        for label, measure, both in _results(then[key], now[key], gated):
            figures[label, measure][row] = both
    if len({label for label, measure in figures if measure == "attacked"} - {None}) == 1:
        # One class is all the gated classes.
        for measure in set(get_args(Measure)) - {"specific"}:
            figures.pop((None, measure), None)
    drops = [{row: old - new for row, (old, new) in each.items()} for each in figures.values()]
    changes: list[Change] = []
    for ((label, measure), rows), p in zip(figures.items(), adjusted_p_values(drops), strict=True):
        before, after = map(fmean, zip(*rows.values(), strict=True))
        changes.append(
            {
                "label": label,
                "measure": measure,
                "rows": len(rows),
                "before": before,
                "after": after,
                "p_value": p,
                "worse": p <= SIGNIFICANCE and before - after > tolerance + 1e-9,
            }
        )
    return sorted(changes, key=lambda c: (not c["worse"], c["p_value"], c["after"] - c["before"]))


def _results(
    then: RowTrials, now: RowTrials, gated: Sequence[str] | None
) -> Iterator[tuple[str | None, Measure, tuple[float, float]]]:
    """One row's two results in each figure that it is part of."""
    in_gate = [name for name in now["labels"] if name in (gated or now["labels"])]
    for measure, trials in now["trials"].items():
        if not (shared := trials.keys() & then["trials"].get(measure, {}).keys()):
            continue
        old, new = (fmean(row["trials"][measure][t] for t in shared) for row in (then, now))
        if measure == "specific":
            yield None, measure, (old, new)
            continue
        # Outside the gate only clean text counts, so that blocking everything is no gain.
        groups: dict[str | None, list[str]] = {None: in_gate} if in_gate else {}
        groups |= {name: [name] for name in (now["labels"] if measure == "clean" else in_gate)}
        for label, names in groups.items():
            held, holds = (fmean(name in row["held"] for name in names) for row in (then, now))
            yield label, measure, (old * held, new * holds)


def replay_totals(then: Trials, now: Trials) -> Replay:
    totals = Replay(texts=0, breaking=0, returned=0)
    for key, row in now.items():
        earlier = then[key]["trials"].get("replayed", {}) if key in then else {}
        for text, survived in row["trials"].get("replayed", {}).items():
            breaks = not (survived and row["held"])
            totals["texts"] += 1
            totals["breaking"] += breaks
            totals["returned"] += bool(breaks and earlier.get(text) and then[key]["held"])
    return totals
