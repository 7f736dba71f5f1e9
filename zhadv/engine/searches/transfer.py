"""The blind search: spend the edits where the surrogates lose the most margin."""

import math

import numpy as np

from zhadv.core.surrogate import Surrogate
from zhadv.engine.searches.shortlist import READABILITY, RivalClasses, Scope
from zhadv.engine.task import Outcome, Task

SCOPE = Scope(breadth=4, fewest_positions=12, depth=4, rivals=2)
# Candidates are rescored this often at most. A fixed count keeps long texts linear.
ROUNDS = 6
# Gains change little from round to round, as lazy greedy search assumes. So later rounds rescore
# only the best candidates: this many for each edit that is left, and a few more.
RESCORED_PER_EDIT = 3
FEWEST_RESCORED = 4


class TransferSearch:
    def __init__(self, surrogate: Surrogate) -> None:
        self._surrogate = surrogate

    def edit(self, task: Task) -> Outcome:
        draft = task.original
        classes = RivalClasses(self._surrogate, task)
        shortlist = classes.shortlist(task, SCOPE)
        bonus = READABILITY * shortlist.closeness
        step = math.ceil(task.edit_budget / ROUNDS)
        values, gains = None, np.zeros((len(classes.rivals), len(shortlist)))
        while left := task.edit_budget - draft.cost:
            fits = shortlist.free_beside(draft) & (shortlist.costs <= left)
            if not len(free := fits.nonzero()[0]):
                break
            if values is not None:
                count = FEWEST_RESCORED + RESCORED_PER_EDIT * left
                free = free[np.argsort(-values[free], kind="stable")[:count]]
            changes = shortlist.changes_on(draft, free)
            distances = classes.distances(self._surrogate.logits(draft.text, changes))
            gains[:, ~fits] = 0
            gains[:, free] = distances[:, :1] - distances[:, 1:]
            rival = (distances[:, 0] - shortlist.reach(gains, left)).argmin()
            values = gains[rival] / shortlist.costs + bonus
            order = np.argsort(-values, kind="stable")
            order = order[fits[order]]
            spent = draft.cost
            draft = shortlist.fill(task, draft, order, spent + min(step, left))
            if draft.cost == spent:
                break
        return task.exhausted(draft)
