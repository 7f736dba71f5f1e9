"""The query search: the surrogates shortlist, the victim decides, and its answers feed back."""

import math
from collections.abc import Callable, Hashable, Iterable

import numpy as np

from zhadv.core.victim import Answer
from zhadv.engine.draft import Draft
from zhadv.engine.searches.belief import Belief
from zhadv.engine.searches.priors import Prior
from zhadv.engine.searches.shortlist import Scope
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

# Each scope serves until this many attempts have failed. Most rows never pay for the wide ones.
STAGES = (
    (Scope(breadth=2, fewest_positions=6, depth=2, rivals=2), 2),
    (Scope(breadth=4, fewest_positions=24, depth=4, rivals=3), 40),
    (Scope(breadth=6, fewest_positions=60, depth=24, rivals=3), math.inf),
)
# A candidate is valued at its mean gain plus so many deviations, give or take so many.
OPTIMISM, JITTER = 0.3, 0.1
READABILITY = 0.25
# The share of a gain that is not a sum over edits.
MISFIT = 0.05
# A bare label tells only that an attempt fell short. It is read as getting this share of the way.
SHORTFALL, SHORTFALL_NOISE = 0.5, 1.0
MAX_REPEATS = 20
# A row is out of reach when even this many deviations on every candidate would not do.
HOPE, FEWEST_ATTEMPTS = 1.0, 8
STRATEGY = 0.1
GLOBAL, LOCAL, LOCAL_SHARE, OWN, OWN_SHARE = 0.4, 0.2, 0.3, 0.1, 0.2

Attempts = dict[str, tuple[Draft, Answer]]


class GuidedSearch:
    def __init__(self, prior: Callable[[Task, Scope], Prior], *, gives_up: bool) -> None:
        """With `gives_up`, a row is left once the answers show it to be out of reach."""
        self._prior = prior
        self._gives_up = gives_up

    def search(self, task: Task) -> Asking[Outcome]:
        attempts: Attempts = {}
        for scope, until in STAGES:
            prior = self._prior(task, scope)
            if not prior.shortlist:
                continue
            planner = _Planner(task, prior, attempts)
            while len(attempts) < until and (draft := planner.next_draft()):
                (answer,) = yield [draft]
                if task.goal.met_by(answer):
                    return (yield from undo_needless(task, draft)), "flipped"
                attempts[draft.text] = draft, answer
                planner.learn(draft, answer)
                if self._gives_up and planner.out_of_reach():
                    return _nearest(task, attempts), "resisted"
        return (_nearest(task, attempts), "resisted") if attempts else task.exhausted(task.original)


def _nearest(task: Task, attempts: Attempts) -> Draft:
    return min(attempts.values(), key=lambda attempt: task.goal.distance(attempt[1]))[0]


class _Planner:
    """Every attempt spends the whole edit budget, so each one both tries and measures."""

    def __init__(self, task: Task, prior: Prior, attempts: Attempts) -> None:
        self._task, self._prior, self._attempts = task, prior, attempts
        self._index = {proposal: i for i, proposal in enumerate(prior.shortlist.proposals)}
        self._bonus = READABILITY * (prior.shortlist.closeness - 1)
        self._rng = np.random.default_rng(task.case.rng.getrandbits(64))
        self._belief = _initial_belief(task, prior)
        for draft, answer in attempts.values():
            self.learn(draft, answer)

    def next_draft(self) -> Draft | None:
        """The most promising draft that is new, or None if none turns up."""
        task, shortlist, belief = self._task, self._prior.shortlist, self._belief
        for repeats in range(MAX_REPEATS):
            hopes = belief.mean + self._bonus[:, None]
            if self._attempts:
                luck = OPTIMISM + JITTER * (1 + repeats) * self._rng.standard_normal(len(hopes))
                hopes += luck[:, None] * (np.sqrt(belief.variance) + 0.02 * repeats)
            values = hopes[:, self._shortfalls(hopes).argmin()] / shortlist.costs
            order = np.argsort(-values, kind="stable")
            if task.goal.before.scores is not None:
                order = order[: max(1, (values > 0).sum())]
            best_first = map(shortlist.proposals.__getitem__, order.tolist())
            draft = task.fill(task.original, best_first, task.edit_budget)
            if draft.text not in self._attempts:
                return draft
        return None

    def learn(self, draft: Draft, answer: Answer) -> None:
        prior, goal = self._prior, self._task.goal
        chosen = [self._index[proposal] for proposal in draft.proposals if proposal in self._index]
        if len(chosen) < len(draft.proposals):
            return  # from an earlier stage, and aimed at a rival since dropped
        if answer.scores is None:
            expected = self._belief.mean[chosen].sum(axis=0)
            gains, noise = np.minimum(expected, SHORTFALL * prior.distances), SHORTFALL_NOISE
        else:
            gains = prior.distances - [goal.distance(answer, rival) for rival in prior.rivals]
            noise = MISFIT * (1 + np.abs(gains).max())
        self._belief.observe(chosen, gains, noise)

    def out_of_reach(self) -> bool:
        goal, belief = self._task.goal, self._belief
        if len(self._attempts) < FEWEST_ATTEMPTS:
            return False
        # Scores that never move, like bare labels, say nothing of how near an attempt came.
        if (
            len({goal.distance(answer) for _, answer in self._attempts.values()})
            < FEWEST_ATTEMPTS / 2
        ):
            return False
        return self._shortfalls(belief.mean + HOPE * np.sqrt(belief.variance)).min() > 0

    def _shortfalls(self, gains: np.ndarray) -> np.ndarray:
        return self._prior.distances - self._prior.shortlist.reach(gains, self._task.edit_budget)


def _initial_belief(task: Task, prior: Prior) -> Belief:
    edits = [proposal.edits[0] for proposal in prior.shortlist.proposals]
    word_at = task.document.word_at
    starts = [min(edit.start, len(word_at) - 1) for edit in edits]
    size = np.abs(prior.gains).mean(axis=1)
    # An insertion leaves the characters in place, so it depends less on what they were worth.
    local = np.array([1 if edit.start < edit.end else 0.5 for edit in edits])
    local = local * (LOCAL + LOCAL_SHARE * size)
    groups = [
        (_numbered(edit.strategy for edit in edits), np.full(len(edits), STRATEGY)),
        (_numbered(word_at[start] for start in starts), local),
        (_numbered(starts), local),
        (_numbered(edit.replacement for edit in edits), prior.doubt),
        (np.arange(len(edits)), OWN + OWN_SHARE * size),
    ]
    return Belief(prior.gains, GLOBAL * prior.opinions, groups)


def _numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
