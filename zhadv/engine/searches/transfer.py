"""The blind search: spend the edits where the surrogates lose the most margin."""

import math

import numpy as np

from zhadv.core.surrogate import Surrogate
from zhadv.engine.draft import footprint
from zhadv.engine.searches.shortlist import READABILITY, Contest, Scope
from zhadv.engine.task import Outcome, Task

SCOPE = Scope(breadth=4, fewest_positions=12, depth=4, rivals=2)
# Candidates are rescored this often at most. A fixed count keeps long texts linear.
ROUNDS = 6


class TransferSearch:
    def __init__(self, surrogate: Surrogate) -> None:
        self._surrogate = surrogate

    def edit(self, task: Task) -> Outcome:
        draft = task.original
        contest = Contest(self._surrogate, task)
        shortlist = contest.shortlist(task, SCOPE)
        footprints = [footprint(task.document, proposal) for proposal in shortlist.proposals]
        bonus = READABILITY * shortlist.closeness
        step = math.ceil(task.edit_budget / ROUNDS)
        while left := task.edit_budget - draft.cost:
            free = [
                index
                for index, (slots, cost) in enumerate(footprints)
                if cost <= left and draft.taken.isdisjoint(slots)
            ]
            if not free:
                break
            changes = draft.changes([shortlist.proposals[index] for index in free])
            distances = contest.distances(self._surrogate.logits(draft.text, changes))
            gains = np.zeros((len(shortlist), len(contest.rivals)))
            gains[free] = distances[0] - distances[1:]
            rival = (distances[0] - shortlist.reach(gains, left)).argmin()
            values = gains[:, rival] / shortlist.costs + bonus
            best_first = (shortlist.proposals[i] for i in sorted(free, key=lambda i: -values[i]))
            previous, draft = draft, task.fill(draft, best_first, draft.cost + min(step, left))
            if draft.cost == previous.cost:
                break
        return task.exhausted(draft)
