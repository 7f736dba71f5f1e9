"""Narrows a text's many candidates to the few that the surrogates expect to matter."""

import math
from typing import NamedTuple

import numpy as np

from zhadv.core.chunks import by_count, rotated
from zhadv.core.rows import label_names
from zhadv.core.surrogate import Surrogate
from zhadv.engine.candidates import Candidates, PoolAt, pools_at
from zhadv.engine.task import Task
from zhadv.runtime.arrays import ranges

# Log-odds given up for each point of closeness, so that the easier read wins a near tie.
READABILITY = 0.5
# A long text has so many positions that each keeps fewer candidates.
MOST_FOR_A_RIVAL = 6000
# Only texts of thousands of characters have more candidates. Their memory must stay bounded.
MOST_OFFERED = 100_000
FEWEST_AT_A_POSITION = 3
# While a position keeps this many candidates, every strategy is asked.
AMPLE_AT_A_POSITION = 50
FEWEST_STRATEGIES = 3
POSITIONS_AT_ONCE = 128
# The surrogates are regularised, so many victims are up to this much surer than they are.
USUAL_OVERCONFIDENCE = 2.5
# Among equal values the earlier candidate wins, by this much for each place.
TIE_BREAK = 1e-10
# Log-odds below this are too small to take a ratio of.
SMALL_DISTANCE = 1.0


def temperature(observed: float, expected: float) -> float:
    """How many times larger the victim's log-odds are than the surrogate's, or 1 if about alike."""
    ratio = observed / max(expected, SMALL_DISTANCE)
    return ratio if ratio > USUAL_OVERCONFIDENCE else 1.0


class Scope(NamedTuple):
    """How much of a text a search considers."""

    #: Ranked units in play for each edit allowed, and the fewest in play.
    breadth: float
    fewest_positions: int
    #: Candidates kept at each position, towards each rival.
    depth: int
    #: Classes to push towards.
    rivals: int
    #: Whether to keep to the strategies that are `tried_first`, if the attack has any.
    opening: bool = False


def offered(task: Task, scope: Scope) -> Candidates:
    """Every candidate at the units in play."""
    count = max(math.ceil(scope.breadth * task.edit_budget), scope.fewest_positions)
    positions = task.ranked()[:count]
    most = max(FEWEST_AT_A_POSITION, MOST_OFFERED // max(len(positions), 1))
    strategies = list(enumerate(task.attack.strategies))
    if scope.opening:
        strategies = [pair for pair in strategies if pair[1].tried_first] or strategies
    # Making candidates only to drop them is slow, so the strategies take turns as well.
    asked = max(FEWEST_STRATEGIES, len(strategies) * most // AMPLE_AT_A_POSITION)
    sources: list[PoolAt] = []
    for turn, some in enumerate(by_count(positions, POSITIONS_AT_ONCE)):
        kinds, chosen = zip(*rotated(strategies, asked, turn), strict=True)
        by_position = zip(*(pools_at(task, strategy, some) for strategy in chosen), strict=True)
        sources += [
            (position, kind, at, pool)
            for position, by_strategy in zip(some, by_position, strict=True)
            for kind, pools in zip(kinds, by_strategy, strict=True)
            for at, pool in pools
            if pool.changes
        ]
    found = Candidates.gathered(task.document, sources)
    close = found.closeness >= (task.attack.settings.min_closeness or 0)
    found = found if close.all() else found.take(close.nonzero()[0])
    return _thinned(found, most) if len(found) > most else found


def _places(candidates: Candidates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The size of each position's group, and each candidate's group and place in that group."""
    firsts = candidates.group_starts
    sizes = np.concatenate([firsts[1:], [len(candidates)]]) - firsts
    groups, places, _ = ranges(np.zeros_like(sizes), sizes)
    return sizes, groups, places


def _thinned(candidates: Candidates, most: int) -> Candidates:
    """At most `most` at each position, evenly spaced, so that every strategy keeps its share."""
    sizes, groups, places = _places(candidates)
    if sizes.max() <= most:
        return candidates
    steps = -(-sizes // most)[groups]
    return candidates.take(np.flatnonzero(places % steps == candidates.positions % steps))


def positive_order(values: np.ndarray) -> np.ndarray:
    """The indices of the positive `values`, from the largest down."""
    positive = (values > 0).nonzero()[0]
    return positive[(-values[positive]).argsort(kind="stable")]


def best_at_each_position(candidates: Candidates, values: np.ndarray, count: int) -> Candidates:
    """Each position's `count` best, for each row of `values`."""
    if not candidates:
        return candidates
    sizes, groups, places = _places(candidates)
    width = sizes.max()
    count = min(count, width, max(2, MOST_FOR_A_RIVAL // len(sizes)))
    cells, kept = groups * width + places, np.zeros(len(candidates), dtype=bool)
    for row in values - TIE_BREAK * places:
        table = np.full((len(sizes), width), -np.inf)
        table.ravel()[cells] = row
        table.partition(-count)
        kept |= row >= table[:, -count].repeat(sizes)
    return candidates.take(kept.nonzero()[0]).distinct()


class RivalClasses:
    """The class to push against, and the rivals to push towards, among a surrogate's classes."""

    def __init__(self, surrogate: Surrogate, task: Task, anchor: str | None = None) -> None:
        classes, target = surrogate.classes, task.attack.settings.target
        true = label_names(task.case.label)
        if not true:  # an unlabelled text is taken to be of its likeliest class
            true = (classes[surrogate.logits(task.document.text, [])[0].argmax()],)
        self._surrogate = surrogate
        self._own = [classes.index(name) for name in ([anchor] if anchor else true)]
        self._rivals = [
            index
            for index, name in enumerate(classes)
            if name == target or (target is None and name not in true)
        ] or self._own

    @property
    def rivals(self) -> list[str]:
        return [self._surrogate.classes[index] for index in self._rivals]

    def distances(self, logits: np.ndarray) -> np.ndarray:
        """(rivals, rows): how far each rival trails, from `Surrogate.logits`."""
        own = self._own[logits[0, self._own].argmin()]
        return logits.T[own] - logits.T[self._rivals]

    def shortlist(self, task: Task, scope: Scope, known: np.ndarray | None = None) -> Candidates:
        """Keep the rivals easiest to reach, and the best candidates towards them.

        `known` holds the bounds of the victim's own distances, which correct the surrogate's.
        """
        if not (found := offered(task, scope)):
            return found
        distances = self.distances(self._surrogate.rough_logits(task.document.text, found.changes))
        left = distances[:, 0]
        gains = left[:, None] - distances[:, 1:]
        if len(left) > 1:
            if known is not None:
                left = left.clip(*known / temperature(known[0].min(), left.min()))
            left = left - found.reach(gains, task.edit_budget)
            nearest = left.argsort(kind="stable")[: scope.rivals]
            self._rivals, gains = [self._rivals[index] for index in nearest], gains[nearest]
        values = gains / found.costs + READABILITY * found.closeness
        return best_at_each_position(found, values, scope.depth)
