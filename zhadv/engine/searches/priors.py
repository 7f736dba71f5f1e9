"""What the query search expects of each candidate before the victim has answered."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from zhadv.core.surrogate import Surrogate
from zhadv.engine.candidates import Candidates
from zhadv.engine.searches.shortlist import RivalClasses, Scope, best_at_each_position, offered
from zhadv.engine.task import Task

# All in log-odds.
USUAL_DISTANCE = 3.0
USUAL_GAIN = 0.5
# The deviation of a replacement's gain, if the surrogates have weighed it.
WEIGHED_DEVIATION = 0.3
# Without surrogates: for a replacement too rare for any model to know.
RARE_DEVIATION = 0.15
# And for a common one, which may argue for any class.
COMMON_DEVIATION = 0.65
COMMON_FREQUENCY = 20_000
INSERTION_SHARE = 0.5
# The same few thousand replacements make up most of every text's candidates.
CACHED_FREQUENCIES = 1 << 16


@dataclass
class Prior:
    shortlist: Candidates
    #: Classes to push towards. None stands for whichever is nearest.
    rivals: list[str | None]
    #: (rivals,): how far there is expected to be to go.
    distances: np.ndarray
    #: (rivals, candidates).
    gains: np.ndarray
    #: (members, rivals, candidates): the gains as each surrogate predicts them.
    member_gains: np.ndarray
    #: (candidates,): the deviation that is due to the replacement itself.
    deviation: np.ndarray


class SurrogatePrior:
    def __init__(self, surrogate: Surrogate) -> None:
        self._surrogate = surrogate
        self._shares = np.divide(surrogate.weights, sum(surrogate.weights))

    def __call__(self, task: Task, scope: Scope) -> Prior:
        classes = RivalClasses(self._surrogate, task, task.goal.anchor)
        known = task.goal.distance_ranges(task.goal.before, classes.rivals)
        shortlist = classes.shortlist(task, scope, known)
        views = self._surrogate.member_logits(task.document.text, shortlist.changes)
        by_member = np.array([classes.distances(logits) for logits in views])
        distances = (by_member.T @ self._shares).T
        return Prior(
            shortlist,
            list(classes.rivals),
            np.maximum(distances[:, 0], 1),
            distances[:, :1] - distances[:, 1:],
            by_member[..., :1] - by_member[..., 1:],
            np.full(len(shortlist), WEIGHED_DEVIATION),
        )


class UntrainedPrior:
    """With no corpus, an edit is expected to gain in step with its unit's score."""

    def __init__(self, frequency: Callable[[str], int]) -> None:
        self._frequency = lru_cache(CACHED_FREQUENCIES)(frequency)

    def __call__(self, task: Task, scope: Scope) -> Prior:
        found = offered(task, scope)
        # The easiest to read, and the likeliest to be known to the victim.
        values = np.array([found.closeness, self._commonness(found)])
        shortlist = best_at_each_position(found, values, scope.depth)
        goal = task.goal
        scores = goal.before.scores or {}
        others = sorted(scores.keys() - {goal.anchor}, key=lambda name: (-scores[name], name))
        rivals: list[str | None] = [*others[: scope.rivals]] or [None]
        importance = np.maximum(np.array(task.scores)[shortlist.positions], 0)
        gains = USUAL_GAIN * importance * len(importance) / max(importance.sum(), 1e-12)
        gains[shortlist.starts == shortlist.ends] *= INSERTION_SHARE
        gains = gains[None].repeat(len(rivals), axis=0)
        return Prior(
            shortlist,
            rivals,
            np.full(len(rivals), USUAL_DISTANCE),
            gains,
            gains[None],
            RARE_DEVIATION + (COMMON_DEVIATION - RARE_DEVIATION) * self._commonness(shortlist),
        )

    def _commonness(self, shortlist: Candidates) -> np.ndarray:
        counts = np.fromiter(map(self._frequency, shortlist.replacements), float, len(shortlist))
        return np.minimum(np.log1p(counts) / math.log(COMMON_FREQUENCY), 1) ** 2
