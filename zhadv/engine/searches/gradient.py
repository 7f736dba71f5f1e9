"""The search of HotFlip and GCG: gradients rank every candidate, and the victim checks a few."""

import math

import numpy as np

from zhadv.core.edits import Proposal
from zhadv.core.errors import ZhadvError
from zhadv.core.surrogate import Changes, Surrogate
from zhadv.engine.answers.gradients import Gradients
from zhadv.engine.candidates import Candidates
from zhadv.engine.draft import Draft
from zhadv.engine.searches.gain_model import numbered
from zhadv.engine.searches.shortlist import Scope, offered, positive_order
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

# Every position of any but a long text.
SCOPE = Scope(breadth=2, fewest_positions=256, depth=0, rivals=0)
# The edit budget is spent in this many steps, so a long text needs no more backward passes.
STEPS = 4
# Drafts checked in each round. A backward pass costs about as much as six of them.
TRIALS = 4
# A row is left after this many rounds in a row that close less than this share of its distance.
PATIENCE = 4
PROGRESS = 0.05
# Estimates err alike for one place and for one replacement. So once a candidate is tried, the
# values of the others that share either are multiplied by these.
PLACE_DECAY = 0.6
REPLACEMENT_DECAY = 0.8


class GradientSearch:
    def __init__(self, surrogate: Surrogate | None, *, gives_up: bool) -> None:
        """A `surrogate`'s estimates are added to the gradients', as the two err differently."""
        self._surrogate = surrogate
        self._gives_up = gives_up

    def search(self, task: Task) -> Asking[Outcome]:
        if task.gradients is None:
            raise ZhadvError(
                "The gradient search needs a victim that offers gradients: a network's model "
                "folder or hf:NAME, without --victim-output labels. Try --recipe thorough."
            )
        if not (candidates := offered(task, SCOPE)):
            return task.exhausted(task.original)
        descent = _Descent(task, task.gradients, self._surrogate, candidates)
        return (yield from descent.run(PATIENCE if self._gives_up else math.inf))


class _Descent:
    """One row's search. It adds edits until the budget is full, and then exchanges them in turn."""

    def __init__(
        self, task: Task, gradients: Gradients, surrogate: Surrogate | None, offered: Candidates
    ) -> None:
        self._task, self._gradients, self._surrogate = task, gradients, surrogate
        self._offered = offered
        self._replacements = numbered(offered.replacements)
        self._step = math.ceil(task.edit_budget / STEPS)
        self._best, self._answer = task.original, task.goal.before
        #: The best draft's proposals, with the next to be exchanged first.
        self._queue: list[Proposal] = []
        self._seen = {task.original.text}
        #: The latest real gain of each candidate that was tried.
        self._gains: dict[Proposal, float] = {}
        #: For each draft that rounds have started from, every candidate's value there.
        self._values: dict[str, np.ndarray] = {}

    def run(self, patience: float) -> Asking[Outcome]:
        task, goal = self._task, self._task.goal
        # An easy row falls at once to the best-ranked edits.
        filled = self._filled(task.original, task.edit_budget)
        if filled.proposals and goal.met_by(*(yield [filled])):
            return (yield from undo_needless(task, filled)), "flipped"
        stalls = idle = 0
        while stalls < patience and idle <= STEPS:
            exchanges = self._best.cost >= task.edit_budget or bool(idle and self._queue)
            dropped = self._step * exchanges
            base = Draft(task.document, self._queue[dropped:])
            self._queue = self._queue[dropped:] + self._queue[:dropped]
            if not (trials := self._trials(base)):
                idle += 1
                continue
            answers = yield trials
            for trial, answer in zip(trials, answers, strict=True):
                if goal.met_by(answer):
                    return (yield from undo_needless(task, trial)), "flipped"
            distances, before = list(map(goal.distance, answers)), goal.distance(self._answer)
            # The base of an exchange is never asked about. It is no nearer than its worst trial.
            start = max(before, *distances) if exchanges else before
            for trial, distance in zip(trials, distances, strict=True):
                self._gains |= dict.fromkeys(
                    trial.proposals[len(base.proposals) :], start - distance
                )
            nearest = int(np.argmin(distances))
            if (gain := before - distances[nearest]) > 0:
                self._best, self._answer = trials[nearest], answers[nearest]
                self._queue = self._best.proposals
            stalls, idle = (0 if gain > PROGRESS * before * exchanges else stalls + 1), 0
        return (self._best, "resisted") if self._gains else task.exhausted(self._best)

    def _trials(self, base: Draft) -> list[Draft]:
        """New drafts, each one step from `base`. The first takes the best of earlier rounds."""
        task, values = self._task, self._values_at(base)
        cost = min(base.cost + self._step, task.edit_budget)
        useful = (p for p, gain in self._gains.items() if gain > 0 and p not in self._queue)
        proven = sorted(useful, key=self._gains.__getitem__, reverse=True)
        trials: list[Draft] = []
        for attempt in range(3 * TRIALS):  # some repeat an earlier draft
            trial = self._filled(base, cost) if attempt else task.fill(base, iter(proven), cost)
            added = [*map(self._offered.index, trial.proposals[len(base.proposals) :])]
            if attempt and added:
                values *= _decays(PLACE_DECAY, self._offered.positions, added)
                values *= _decays(REPLACEMENT_DECAY, self._replacements, added)
                values[added] = 0
            # Taking an edit back may leave the others spelling what a constraint forbids.
            if added and trial.text not in self._seen and not task.broken_rule(trial):
                self._seen.add(trial.text)
                trials.append(trial)
            if len(trials) == TRIALS:
                break
        return trials

    def _filled(self, base: Draft, cost: int) -> Draft:
        """`base` and the candidates of the highest value, until it costs `cost`."""
        return self._offered.fill(self._task, base, positive_order(self._values_at(base)), cost)

    def _values_at(self, base: Draft) -> np.ndarray:
        """Each candidate's estimated gain for each unit that it costs."""
        if base.text not in self._values:
            if len(self._values) > 2 * STEPS:  # the oldest will not be returned to
                del self._values[next(iter(self._values))]
            offered, values = self._offered, np.zeros(len(self._offered))
            free = np.flatnonzero(offered.free_beside(base))
            if len(free):
                values[free] = self._estimated_gains(base, offered.changes_on(base, free))
            self._values[base.text] = values / offered.costs
        return self._values[base.text]

    def _estimated_gains(self, base: Draft, changes: Changes) -> np.ndarray:
        label, rival = self._task.goal.anchor, self._rival()
        gains = -self._gradients.estimate(base.text, changes, label, rival)
        classes = self._surrogate.classes if self._surrogate else []
        if self._surrogate and label in classes and rival in classes:
            logits = self._surrogate.rough_logits(base.text, changes)
            leads = logits[:, classes.index(label)] - logits[:, classes.index(rival)]
            # An estimate of exactly 0 means that the model never sees the change.
            gains += (leads[0] - leads[1:]) * (gains != 0)
        return gains

    def _rival(self) -> str | None:
        """The class to push towards. With several labels in a row, it is enough to lose one."""
        goal, scores = self._task.goal, self._answer.scores or {}
        if goal.target or isinstance(self._answer.label, tuple):
            return goal.target
        others = (name for name in scores if name != goal.anchor)
        return max(others, key=scores.__getitem__, default=None)


def _decays(decay: float, groups: np.ndarray, tried: list[int]) -> np.ndarray:
    """For each candidate, `decay` to the power of how many of the `tried` are in its group."""
    return (decay ** np.bincount(groups[tried], minlength=groups.max() + 1))[groups]
