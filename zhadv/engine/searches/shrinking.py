"""The thorough search for a victim that gives only labels: break it first, then edit less."""

import numpy as np

from zhadv.core.edits import Proposal
from zhadv.engine.candidates import Candidates
from zhadv.engine.draft import Draft, footprint
from zhadv.engine.searches.undo import undo_needless
from zhadv.engine.task import Asking, Outcome, Task

# Dense probes that may fail in a row before the row is taken to be out of reach.
MOST_FAILED_PROBES = 60
# Exchanges that may fail to make a probe smaller before the search starts from a new one.
MOST_FAILED_EXCHANGES = 150
# Bounds the work on a row that has no query budget.
MOST_STARTS = 20


def shrink_to_budget(task: Task, offered: Candidates, rng: np.random.Generator) -> Asking[Outcome]:
    """Probes past the edit rate are sent as bare texts, so they can never be results."""
    shrinker = _Shrinker(task, offered, rng)
    for _ in range(MOST_STARTS):
        if not (kept := (yield from shrinker.first_flip())):
            break
        kept = yield from shrinker.shrink(kept)
        draft = Draft(task.document, kept)
        if draft.cost <= task.edit_budget and not task.broken_rule(draft):
            yield [draft]
            return (yield from undo_needless(task, draft)), "flipped"
    return shrinker.attempt, "resisted"


class _Shrinker:
    def __init__(self, task: Task, offered: Candidates, rng: np.random.Generator) -> None:
        self._task, self._offered, self._rng = task, offered, rng
        #: A draft within the budget that was tried, to show that the row was attacked.
        self.attempt = task.original

    def first_flip(self) -> Asking[list[Proposal]]:
        """Random edits that change the label, whatever they cost. Every other probe is dense."""
        for tries in range(MOST_FAILED_PROBES):
            units = len(self._task.document.units)
            probe = self._extended([], units if tries % 2 else self._task.edit_budget)
            if (yield from self._flips(probe)):
                return probe
        return []

    def shrink(self, kept: list[Proposal]) -> Asking[list[Proposal]]:
        """Delta debugging, and then a random walk that trades two edits for one."""
        size = len(kept)
        while size > 1 and not self._fits(kept):
            size = (size + 1) // 2
            for first in reversed(range(0, len(kept), size)):
                if (yield from self._flips(fewer := kept[:first] + kept[first + size :])):
                    kept = fewer
        failures = 0
        while not self._fits(kept) and failures < MOST_FAILED_EXCHANGES:
            shuffled = [kept[index] for index in self._rng.permutation(len(kept))]
            # Trading one for one moves along the boundary, to where an edit can be spared.
            dropped, added = ((1, 0), (1, 1), (2, 1))[self._rng.integers(3)]
            other = self._extended(shuffled[dropped:], added, near=shuffled[:dropped])
            failures += 1
            if (yield from self._flips(other)):
                failures *= len(other) >= len(kept)
                kept = other
        return kept

    def _extended(
        self, kept: list[Proposal], added: int, near: list[Proposal] | None = None
    ) -> list[Proposal]:
        """`kept` and up to `added` random edits. Half are drawn where one of `near` was."""
        draft, task = Draft(self._task.document, kept), self._task
        pool = np.arange(len(self._offered))
        if near and self._rng.random() < 0.5:
            at = task.document.unit_at[min(near[0].edits[0].start, len(task.document.text) - 1)]
            pool = pool[self._offered.positions == at]
        for index in self._rng.choice(pool, 4 * added + 4).tolist() if len(pool) else ():
            proposal = self._offered.proposal(index)
            free = draft.taken.isdisjoint(footprint(task.document, proposal)[0])
            if len(draft.proposals) < len(kept) + added and free and task.keeps(draft, [proposal]):
                draft.add(proposal)
        return draft.proposals

    def _fits(self, kept: list[Proposal]) -> bool:
        return Draft(self._task.document, kept).cost <= self._task.edit_budget

    def _flips(self, kept: list[Proposal]) -> Asking[bool]:
        draft = Draft(self._task.document, kept)
        is_attempt = draft.cost <= self._task.edit_budget and not self._task.broken_rule(draft)
        if is_attempt and kept:
            self.attempt = draft
        (answer,) = yield [draft if is_attempt else draft.text]
        return self._task.goal.met_by(answer)
