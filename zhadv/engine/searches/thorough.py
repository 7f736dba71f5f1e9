"""The thorough search. It has no surrogate, so a preprocessor or an odd model cannot mislead it.

Like Charmer (Abad Rocamora et al., 2024) it probes the places and then tries many edits where it
matters. It also keeps exchanging the edits of a full draft, and learns which kinds of edit work.
"""

from itertools import count

import numpy as np

from zhadv.core.victim import Answer
from zhadv.engine.candidates import Candidates
from zhadv.engine.draft import Draft
from zhadv.engine.searches.gain_model import GainModel
from zhadv.engine.searches.shortlist import READABILITY, Scope, offered
from zhadv.engine.searches.shrinking import shrink_to_budget
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

# Every position of any but a very long text.
SCOPE = Scope(breadth=2, fewest_positions=400, depth=0, rivals=0)
# Candidates tried between two updates of the model.
BATCH = 16
# Of one batch, at most this many share a place, so that no batch is spent on one guess.
MOST_AT_A_PLACE = 3
# A candidate is valued at its mean gain plus this many deviations, give or take one.
OPTIMISM = 1.0
# How often a round starts from the original, and how often it takes back two edits and not one.
RESTART_SHARE = 0.1
DROP_TWO_SHARE = 0.2
# If no score has moved after this many rounds, scores say no more than labels do.
FLAT_ROUNDS = 3
# A row is left no sooner than this, and then only if, at the pace of the later half of its
# rounds, it would need more than `PATIENCE` times as many again.
FEWEST_ROUNDS = 24
PATIENCE = 8
# It must also have further to go than this share of its best gain, times the square root of the
# edit budget.
UNSEEN_GAIN_SHARE = 0.5
# From this share of edits with no effect at all, the victim is taken to have a preprocessor.
UNDONE_SHARE = 0.25


class ThoroughSearch:
    """It never reads the query budget, so a larger budget repeats its queries and then goes on."""

    def __init__(self, *, gives_up: bool) -> None:
        self._gives_up = gives_up

    def search(self, task: Task) -> Asking[Outcome]:
        if not (candidates := offered(task, SCOPE)):
            return task.exhausted(task.original)
        rng = np.random.default_rng(task.case.rng.getrandbits(64))
        if task.goal.before.scores is not None:
            climb = _Climb(task, candidates, rng)
            if outcome := (yield from climb.run(self._gives_up)):
                return outcome
        return (yield from shrink_to_budget(task, candidates, rng))


class _Climb:
    """One row's local search."""

    def __init__(self, task: Task, offered: Candidates, rng: np.random.Generator) -> None:
        self._task, self._offered, self._rng = task, offered, rng
        self._model = GainModel(offered)
        self._best = task.original
        self._distances = {task.original.text: task.goal.distance(task.goal.before)}
        #: For each draft that rounds have started from, the candidates already tried on it.
        self._tried: dict[str, np.ndarray] = {}
        self._won = False

    def run(self, gives_up: bool) -> Asking[Outcome | None]:
        """None if the scores are flat."""
        history, idle = [], 0
        for rounds in count(1):
            asked = len(self._distances)
            yield from self._round()
            if self._won:
                return (yield from undo_needless(self._task, self._best)), "flipped"
            if rounds == FLAT_ROUNDS and len(set(self._distances.values())) == 1:
                return None
            history.append(left := self._distances[self._best.text])
            idle = idle + 1 if len(self._distances) == asked else 0
            stalled = PATIENCE * (history[rounds // 2 - 1] - left) < left
            if idle > FEWEST_ROUNDS or (
                gives_up and rounds >= FEWEST_ROUNDS and stalled and self._far(left)
            ):
                break
        return self._best, "resisted"

    def _far(self, left: float) -> bool:
        """Whether even a better edit than those tried would leave the row unbroken.

        If most edits change nothing, a preprocessor undoes them, and the gains so far say
        nothing of the one that it misses.
        """
        gains = self._model.gains[~np.isnan(self._model.gains)]
        unseen = UNSEEN_GAIN_SHARE * gains.max(initial=0) * np.sqrt(self._task.edit_budget)
        return bool(left > unseen and np.mean(gains == 0) < UNDONE_SHARE)

    def _round(self) -> Asking[None]:
        base = self._base()
        chosen = self._choose(base)
        drafts = [base.plus(self._offered.proposal(index)) for index in chosen]
        start, *distances = yield from self._ask([base, *drafts])
        if not self._won:
            self._model.gains[chosen] = start - np.array(distances)
            yield from self._ask([self._recombined()])

    def _base(self) -> Draft:
        """The best draft, with room for another edit. Its weaker edits make way more often."""
        proposals, draw = self._best.proposals, self._rng.random()
        if draw < RESTART_SHARE:
            return self._task.original
        if self._best.cost < self._task.edit_budget and draw < 0.5:
            return self._best
        gains = self._model.gains[[*map(self._offered.index, proposals)]]
        ranks = np.argsort(np.argsort(gains)) + 1
        order = np.argsort(ranks * self._rng.exponential(size=len(ranks)))
        dropped = order[: 1 + (self._rng.random() < DROP_TWO_SHARE)].tolist()
        return Draft(self._task.document, (p for i, p in enumerate(proposals) if i not in dropped))

    def _choose(self, base: Draft) -> list[int]:
        """Thompson sampling, among the candidates that are allowed and new on `base`."""
        mean, deviation = self._model.predict()
        draws = OPTIMISM + self._rng.standard_normal(len(mean), dtype=np.float32)
        costs = self._offered.costs
        values = (mean + deviation * draws) / costs
        tried = self._tried.setdefault(base.text, np.zeros(len(mean), dtype=bool))
        too_costly = costs > self._task.edit_budget - base.cost
        values[tried | too_costly | ~self._offered.free_beside(base)] = -np.inf
        top = np.argpartition(-values, min(16 * BATCH, len(values) - 1))[: 16 * BATCH]
        top = top[np.argsort(-values[top], kind="stable")]
        chosen: list[int] = []
        crowding: dict[int, int] = {}
        top = top[np.isfinite(values[top])]
        for index, place in zip(top.tolist(), self._model.places[top].tolist(), strict=True):
            if crowding.get(place, 0) < MOST_AT_A_PLACE:
                tried[index] = True
                if self._task.allows(base, self._offered.proposal(index)):
                    chosen.append(index)
                    crowding[place] = crowding.get(place, 0) + 1
                    if len(chosen) == BATCH:
                        break
        return chosen

    def _recombined(self) -> Draft:
        """The edits that gained the most, wherever each was measured."""
        useful = np.flatnonzero(self._model.gains > 0)
        values = self._model.gains[useful] / self._offered.costs[useful]
        # The easier read wins a near tie.
        values *= 1 + READABILITY / 10 * self._offered.closeness[useful]
        task, order = self._task, useful[np.argsort(-values)]
        return self._offered.fill(task, task.original, order, task.edit_budget)

    def _ask(self, drafts: list[Draft]) -> Asking[list[float]]:
        new = [draft for draft in drafts if draft.text not in self._distances]
        answers: list[Answer] = (yield new) if new else []
        goal, flips = self._task.goal, []
        for draft, answer in zip(new, answers, strict=True):
            self._distances[draft.text] = distance = goal.distance(answer)
            flipped = goal.met_by(answer)
            # Taking an edit back may leave the others spelling what a constraint forbids.
            better = flipped or distance < self._distances[self._best.text]
            if better and not self._task.broken_rule(draft):
                self._best = draft
                flips += [draft] * flipped
        if flips:
            self._best, self._won = max(flips, key=_least_closeness), True
        return [self._distances[draft.text] for draft in drafts]


def _least_closeness(draft: Draft) -> float:
    return min(proposal.closeness for proposal in draft.proposals)
