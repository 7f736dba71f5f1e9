"""Follows each row through several attacks on one victim: was it right, and what broke it?"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from zhadv.auditing.estimates import (
    ClassResult,
    CleanAndAttacked,
    Estimate,
    paired_difference,
    proportion,
)
from zhadv.auditing.results import Difference, SampleInfo
from zhadv.auditing.sample import stratum
from zhadv.core.record import Record
from zhadv.core.rows import label_names
from zhadv.core.text import Document

WORDS_PER_CLASS = 8


@dataclass(slots=True)
class RowOutcome:
    """One row's history."""

    labels: tuple[str, ...]
    multi_label: bool = False
    #: What the victim made of the clean text. None if it never answered.
    given: tuple[str, ...] | None = None
    tested: int = 0
    edited: bool = False
    #: The runs that broke it, each with the strategies that it used.
    broken_by: dict[int, tuple[str, ...]] = field(default_factory=dict)
    #: The runs whose success the user's review rejected.
    rejected_in: tuple[int, ...] = ()
    errored: bool = False
    #: The cost, text and edited spans of the cheapest attack that broke it.
    cheapest: tuple[int, str, tuple[tuple[int, int], ...]] | None = None

    @property
    def held(self) -> set[str]:
        """The true labels that the victim gave the clean text."""
        return set(self.labels).intersection(self.given or ())

    def add(
        self, run: int, record: Record, *, padded: bool = False, replayed: bool = False
    ) -> None:
        """A `replayed` text can break the row, but is no attack on this victim."""
        self.tested += not replayed
        before, after, edits = record["before"], record["after"], record["edits"]
        if record["status"] == "error" or not before:
            self.errored = True
            return
        given = label_names(before["label"])
        # A victim that changes its mind about the clean text is held to its worst answer.
        self.given = given if self.given is None else tuple(n for n in self.given if n in given)
        held = set(self.labels).intersection(given)
        if rejected := record["stop_reason"] == "rejected":
            self.rejected_in += (run,)
        self.edited |= bool(held and edits and (after or rejected)) and not (padded or replayed)
        if record["stop_reason"] == "already_broken":
            self.broken_by[run] = ()
        if after and not held.issubset(label_names(after["label"])):
            self.broken_by[run] = tuple({edit["strategy"] for edit in edits})
            if not padded and (self.cheapest is None or record["cost"] < self.cheapest[0]):
                spans = tuple((edit["start"], edit["end"]) for edit in edits)
                self.cheapest = record["cost"], record["text"], spans

    def reopen(self, rates: Sequence[float | None]) -> None:
        """A run left the row alone if it was broken at a lower rate. A review may have undone that.

        `rates` has each run's rate, and None for padding.
        """
        broken_at = [rate for run, used in self.broken_by.items() if used and (rate := rates[run])]
        lowest = min(broken_at, default=math.inf)
        self.broken_by = {
            run: used for run, used in self.broken_by.items() if used or lowest <= (rates[run] or 0)
        }


class Survival:
    """Figures over rows that every run tested. A row with an error never counts as surviving.

    `sample` gives the data's `classes` and `strata`, if the rows were drawn by class.
    """

    def __init__(self, outcomes: Sequence[RowOutcome], sample: SampleInfo | None) -> None:
        self.outcomes = outcomes
        self._weights = np.ones(len(outcomes))
        if sample:
            strata = [stratum(outcome.labels, sample["classes"]) for outcome in outcomes]
            drawn = Counter(strata)
            self._weights = np.array([sample["strata"][name] / drawn[name] for name in strata])
        self._exact = np.array(
            [set(outcome.given or ()) == set(outcome.labels) for outcome in outcomes], bool
        )
        members = defaultdict(list)
        for index, outcome in enumerate(outcomes):
            for name in outcome.labels:
                members[name].append(index)
        #: For each class, its rows, and whether each got the label when clean.
        self._classes = {
            name: (np.array(rows), np.array([name in (outcomes[r].given or ()) for r in rows]))
            for name, rows in sorted(members.items())
        }

    def unbroken(self, runs: Iterable[int]) -> np.ndarray:
        among = set(runs)
        return np.array([not f.errored and among.isdisjoint(f.broken_by) for f in self.outcomes])

    def accuracy(self, unbroken: np.ndarray | bool = True) -> Estimate:
        return proportion(self._exact & unbroken, self._weights)

    def specificity(self, name: str) -> Estimate | None:
        """Of the clean texts that lack a label, the share that the victim did not give it to."""
        rows = [index for index, outcome in enumerate(self.outcomes) if name not in outcome.labels]
        spared = np.array([name not in (self.outcomes[row].given or ()) for row in rows])
        return proportion(spared, self._weights[rows]) if rows else None

    def recalls(self, unbroken: np.ndarray) -> dict[str, ClassResult]:
        return {
            name: {
                "rows": len(rows),
                "clean": proportion(right, self._weights[rows]),
                "attacked": proportion(right & unbroken[rows], self._weights[rows]),
            }
            for name, (rows, right) in self._classes.items()
        }

    def share_broken(self, strategy: str, runs: Iterable[int]) -> dict[str, float | None]:
        """For each class, how many of the rows that were right fell to `strategy` in `runs`."""
        among = set(runs)
        fell = np.array(
            [
                any(run in among and strategy in used for run, used in outcome.broken_by.items())
                for outcome in self.outcomes
            ]
        )
        return {
            name: float(fell[rows[right]].mean()) if right.any() else None
            for name, (rows, right) in self._classes.items()
        }

    def leaned_on(self) -> dict[str, dict[str, float]]:
        """For each class, words by credit: a broken row shares one among the words it lost."""
        credit: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for outcome in self.outcomes:
            if outcome.cheapest:
                words = _edited_words(*outcome.cheapest[1:])
                for name in outcome.held:
                    for word in words:
                        credit[name][word] += 1 / len(words)
        return {
            name: dict(sorted(words.items(), key=lambda w: (-w[1], w[0]))[:WORDS_PER_CLASS])
            for name, words in sorted(credit.items())
        }

    def compare(self, unbroken: np.ndarray, other: "Survival", its: np.ndarray) -> Difference:
        """`other` less this one. Both must hold the same rows in the same order."""

        def both(mine: np.ndarray, theirs: np.ndarray, rows: Any) -> CleanAndAttacked:
            weights = self._weights[rows]
            return {
                "clean": paired_difference(mine, theirs, weights),
                "attacked": paired_difference(mine & unbroken[rows], theirs & its[rows], weights),
            }

        return {
            "accuracy": both(self._exact, other._exact, slice(None)),
            "classes": {
                name: both(right, other._classes[name][1], rows)
                for name, (rows, right) in self._classes.items()
            },
        }


def _edited_words(text: str, spans: Iterable[tuple[int, int]]) -> set[str]:
    document = Document(text, "word")
    # An insertion is counted for the character that follows it.
    places = (p for start, end in spans for p in range(start, max(end, start + 1)))
    words = {document.words[document.word_at[min(p, len(text) - 1)]] for p in places if text}
    return {word for word in words if any(map(str.isalnum, word))}
