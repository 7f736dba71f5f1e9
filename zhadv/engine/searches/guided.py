"""The query search: the surrogates shortlist, the victim decides, and its answers feed back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from zhadv.core.edits import Proposal
from zhadv.core.surrogate import Surrogate
from zhadv.engine.draft import Draft
from zhadv.engine.searches.belief import Belief
from zhadv.engine.searches.shortlist import E_, READABILITY, Contest, Shortlist
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

RIVALS = int(E_("QRV", 3))
CANDIDATES_A_POSITION = int(E_("QCP", 4))
# After this many answers without success, the list is widened to every candidate.
WIDEN_AFTER = int(E_("WA", 40))
ALL_CANDIDATES = 64
OPTIMISM = E_("OPT", 0.5)
JITTER = E_("JIT", 0.5)
MISFIT = E_("MF", 0.05)
MAX_REPEATS = 20


@dataclass
class Prior:
    """Candidates, their expected gains towards each rival, and how far there is to go."""

    shortlist: Shortlist
    rivals: list[str | None]
    gains: np.ndarray
    distances: np.ndarray
    novelty: np.ndarray


class GuidedSearch:
    def __init__(self, surrogate: Surrogate | None, commonness: Callable[[str], float]) -> None:
        self._surrogate = surrogate
        self._commonness = commonness

    def search(self, task: Task) -> Asking[Outcome]:
        tried: dict[frozenset[Proposal], tuple] = {}
        for width, queries in ((CANDIDATES_A_POSITION, WIDEN_AFTER), (ALL_CANDIDATES, 10**9)):
            prior = self._prior(task, width)
            if not prior.shortlist:
                return task.exhausted(task.original)
            if found := (yield from _explore(task, prior, tried, queries)):
                return (yield from undo_needless(task, found)), "flipped"
        nearest, _ = min(tried.values(), key=lambda pair: task.goal.distance(pair[1]))
        return nearest, "resisted"

    def _prior(self, task: Task, width: int) -> Prior:
        goal, surrogate = task.goal, self._surrogate
        if surrogate is None:
            return self._untrained_prior(task, width)
        contest = Contest(surrogate, task, (goal.anchor,))

        def known() -> np.ndarray | None:
            names = [surrogate.classes[rival] for rival in contest.rivals]
            if goal.before.scores is None:
                return None
            return np.array([goal.distance(goal.before, name) for name in names])

        shortlist = contest.shortlist(task, width, RIVALS, known())
        changes = [task.original.change(proposal) for proposal in shortlist.proposals]
        distances = contest.distances(surrogate.logits(task.document.text, changes))
        start = known()
        return Prior(
            shortlist,
            [surrogate.classes[rival] for rival in contest.rivals],
            distances[0] - distances[1:],
            np.maximum(distances[0], 1) if start is None else start,
            np.full(len(shortlist), E_("NOV", 0.3)),
        )

    def _untrained_prior(self, task: Task, width: int) -> Prior:
        goal = task.goal
        offered = Shortlist.offered(task)
        common = lambda s: np.array([self._commonness(p.edits[0].replacement) for p in s.proposals])
        values = np.column_stack([offered.closeness, common(offered)])
        shortlist = offered.best_at_each_position(task, values, int(width * E_("UW", 1)))
        scores = goal.before.scores or {}
        rivals = sorted((n for n in scores if n != goal.anchor), key=lambda n: -scores[n])[
            :RIVALS
        ] or [None]
        distances = np.array(
            [goal.distance(goal.before, name) if scores else 3.0 for name in rivals]
        )
        importance = np.array(task.scores)[shortlist.positions]
        importance = importance / max(importance.mean(), 1e-9) if len(shortlist) else importance
        kind = np.array(
            [
                E_("INS", 0.5) if p.edits[0].start == p.edits[0].end else 1
                for p in shortlist.proposals
            ]
        )
        scale = E_("US", 0.5)
        gains = np.repeat((scale * importance * kind)[:, None], len(rivals), axis=1)
        return Prior(
            shortlist,
            rivals,
            gains,
            distances,
            scale * (E_("N0", 0.3) + E_("N1", 1) * common(shortlist)),
        )


def _ids(keys) -> np.ndarray:
    seen: dict = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys])


def _explore(task: Task, prior: Prior, tried: dict, queries: int) -> Asking[Draft | None]:
    shortlist, goal = prior.shortlist, task.goal
    proposals = shortlist.proposals
    size = np.abs(prior.gains).mean(axis=1)
    ones = np.ones(len(proposals))
    word_at = task.document.word_at
    starts = [min(p.edits[0].start, len(word_at) - 1) for p in proposals]
    replaces = np.array([p.edits[0].start < p.edits[0].end for p in proposals])
    spread = np.where(replaces, 1, 0.5)
    belief = Belief(
        prior.gains,
        [
            (np.zeros(len(proposals), dtype=int), E_("GS", 0.4) * prior.gains.mean(axis=1)),
            (_ids(word_at[s] for s in starts), spread * (E_("GW", 0.2) + 0.3 * size)),
            (_ids(starts), spread * (E_("GP", 0.2) + 0.3 * size)),
            (_ids(p.edits[0].replacement for p in proposals), prior.novelty),
            (np.arange(len(proposals)), 0.1 + 0.2 * size),
        ],
    )
    index = {proposal: number for number, proposal in enumerate(proposals)}
    bonus = READABILITY * E_("QRD", 0.5) * (shortlist.closeness - 1)
    rng = np.random.default_rng(task.case.rng.getrandbits(64))

    def learn(draft: Draft, answer) -> None:
        chosen = [index[p] for p in draft.proposals if p in index]
        if answer.scores is not None:
            gains = prior.distances - [goal.distance(answer, rival) for rival in prior.rivals]
            belief.observe(chosen, gains, MISFIT * (1 + np.abs(gains).max()))
        else:
            expected = belief.mean[chosen].sum(axis=0)
            belief.observe(chosen, np.minimum(expected, 0.5 * prior.distances), E_("LN", 1.0))

    for draft, answer in tried.values():
        learn(draft, answer)
    repeats = 0
    while len(tried) < queries and repeats < MAX_REPEATS:
        deviation = np.sqrt(belief.variance) + 0.02 * repeats
        luck = (
            OPTIMISM + JITTER * (1 + repeats) * rng.standard_normal(len(proposals)) if tried else 0
        )
        hopes = belief.mean + (luck * deviation + bonus)[:, None]
        rival = (prior.distances - shortlist.reach(hopes, task.edit_budget)).argmin()
        values = hopes[:, rival] / shortlist.costs
        order = np.argsort(-values, kind="stable")
        order = order[: max(1, (values > 0).sum())] if goal.before.scores is not None else order
        draft = task.fill(task.original, (proposals[i] for i in order), task.edit_budget)
        key = frozenset(draft.proposals)
        if key in tried:
            repeats += 1
            continue
        repeats = 0
        (answer,) = yield [draft]
        if goal.met_by(answer):
            return draft
        tried[key] = draft, answer
        learn(draft, answer)
    return None
