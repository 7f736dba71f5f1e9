"""The query search: the surrogates shortlist, the victim decides, and its answers feed back."""

import math
from collections.abc import Callable

from zhadv.core.victim import Answer
from zhadv.engine.draft import Draft
from zhadv.engine.searches.planner import Planner
from zhadv.engine.searches.priors import Prior
from zhadv.engine.searches.shortlist import Scope
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

# Each scope serves until this many attempts have failed. Most rows never pay for the wide ones.
STAGES = (
    (Scope(breadth=2, fewest_positions=6, depth=2, rivals=2, opening=True), 2),
    (Scope(breadth=4, fewest_positions=24, depth=4, rivals=3), 50),
    (Scope(breadth=6, fewest_positions=60, depth=24, rivals=3), math.inf),
)
# Failed attempts all look alike to a victim that gives only labels, so probes are mixed in.
PROBE_AFTER = 3
# A probe tells more than an attempt, but can never be the result.
PROBES_PER_ATTEMPT = 3
# With fewer answers, the belief is mostly the surrogates' guess.
FEWEST_ATTEMPTS_TO_GIVE_UP = 8


class GuidedSearch:
    def __init__(self, prior: Callable[[Task, Scope], Prior], *, gives_up: bool) -> None:
        """With `gives_up`, a row is left once the answers show it to be out of reach."""
        self._prior = prior
        self._gives_up = gives_up

    def search(self, task: Task) -> Asking[Outcome]:
        seen: dict[str, tuple[Draft, Answer]] = {}
        failures: list[tuple[float, Draft]] = []
        distances: set[float] = set()
        for scope, until in STAGES:
            prior = self._prior(task, scope)
            if not prior.shortlist:
                continue
            planner = Planner(task, prior, seen)
            while len(failures) < until and (draft := planner.next_attempt()):
                (answer,) = yield [draft]
                if task.goal.met_by(answer):
                    return (yield from undo_needless(task, draft)), "flipped"
                planner.learn(draft, answer)
                failures.append((task.goal.distance(answer), draft))
                distances.add(failures[-1][0])
                # Scores that never move say no more than bare labels do.
                informative = len(distances) > len(failures) / 2
                if not informative and len(failures) >= PROBE_AFTER:
                    yield from _probe(task, planner)
                may_stop = self._gives_up and len(failures) >= FEWEST_ATTEMPTS_TO_GIVE_UP
                if may_stop and informative and planner.out_of_reach():
                    return _nearest(failures)
        return _nearest(failures) if failures else task.exhausted(task.original)


def _nearest(failures: list[tuple[float, Draft]]) -> Outcome:
    return min(failures, key=lambda failure: failure[0])[1], "resisted"


def _probe(task: Task, planner: Planner) -> Asking[None]:
    """Probes go past the edit rate, so they are sent as bare texts, which can never be results."""
    for _ in range(PROBES_PER_ATTEMPT):
        if task.queries_left > 1 and (probe := planner.next_probe()):
            (answer,) = yield [probe.text]
            planner.learn(probe, answer)
