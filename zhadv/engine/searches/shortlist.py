"""Narrows a text's many candidates to the few that the surrogates expect to matter."""

import os
from dataclasses import dataclass

import numpy as np

from zhadv.core.edits import Proposal
from zhadv.core.rows import label_names
from zhadv.core.surrogate import Surrogate
from zhadv.engine.draft import footprint
from zhadv.engine.task import Task

E_ = lambda k, d: float(os.environ.get(k, d))
# The share of ranked units in play, as a multiple of the edit budget, and its least count.
BREADTH, FEWEST_POSITIONS = int(E_("BR", 4)), int(E_("FP", 24))
# Log-odds given up for each point of closeness, so that the easier read wins a near tie.
READABILITY = E_("RD", 0.5)


@dataclass
class Shortlist:
    proposals: list[Proposal]
    positions: np.ndarray
    costs: np.ndarray

    @classmethod
    def offered(cls, task: Task) -> "Shortlist":
        """Every candidate at the units in play, grouped by position."""
        positions = task.ranked()[: max(BREADTH * task.edit_budget, FEWEST_POSITIONS)]
        offered = task.proposals(task.original, positions)
        proposals = [proposal for group in offered for proposal in group]
        owners = np.repeat(np.array(positions, dtype=int), [len(group) for group in offered])
        return cls(proposals, owners, np.ones(len(proposals)))

    def __len__(self) -> int:
        return len(self.proposals)

    @property
    def closeness(self) -> np.ndarray:
        return np.array([proposal.closeness for proposal in self.proposals])

    def best_at_each_position(self, task: Task, values: np.ndarray, count: int) -> "Shortlist":
        """The allowed among each position's `count` best, for each column of `values`."""
        kept = np.zeros(len(self), dtype=bool)
        for column in values.T:
            order = np.lexsort((-column, self.positions))
            grouped = self.positions[order]
            kept[order[np.arange(len(order)) - np.searchsorted(grouped, grouped) < count]] = True
        owner = {self.proposals[index]: self.positions[index] for index in np.flatnonzero(kept)}
        proposals = task.allowed(task.original, list(owner))
        return Shortlist(
            proposals,
            np.array([owner[proposal] for proposal in proposals], dtype=int),
            np.array([footprint(task.document, proposal)[1] for proposal in proposals]),
        )

    def reach(self, gains: np.ndarray, budget: int) -> np.ndarray:
        """For each column, about the most that `budget` edits at distinct positions can gain."""
        first = np.flatnonzero(np.diff(self.positions, prepend=-1))
        best = np.maximum.reduceat(gains / self.costs[:, None], first)
        return np.sort(np.maximum(best, 0), axis=0)[-budget:].sum(axis=0)


class Contest:
    """The class to push against, and the rivals to push towards, among a surrogate's classes."""

    def __init__(
        self, surrogate: Surrogate, task: Task, anchors: tuple[str, ...] | None = None
    ) -> None:
        classes, target = surrogate.classes, task.attack.settings.target
        true = label_names(task.case.label)
        if not true:  # an unlabelled text is taken to be of its likeliest class
            true = (classes[surrogate.logits(task.document.text, [])[0].argmax()],)
        self.surrogate = surrogate
        self.own = [classes.index(name) for name in anchors or true]
        self.rivals = [
            index
            for index, name in enumerate(classes)
            if name == target or (target is None and name not in true)
        ] or self.own

    def distances(self, logits: np.ndarray) -> np.ndarray:
        """(rows, rivals): how far each rival trails, from `Surrogate.logits`."""
        own = self.own[logits[0, self.own].argmin()]
        return logits[:, own, None] - logits[:, self.rivals]

    def shortlist(
        self, task: Task, per_position: int, rivals: int, known: np.ndarray | None = None
    ) -> Shortlist:
        """Keep the rivals easiest to reach, and the best candidates towards them.

        `known` holds the victim's own distances, which replace the surrogate's.
        """
        offered = Shortlist.offered(task)
        if not offered:
            return offered
        changes = [task.original.change(proposal) for proposal in offered.proposals]
        offered.costs = np.maximum([end - start for start, end, _ in changes], 1)
        if task.document.unit == "word":
            offered.costs = np.ones(len(offered))
        distances = self.distances(self.surrogate.rough_logits(task.document.text, changes))
        gains = distances[0] - distances[1:]
        left = (distances[0] if known is None else known) - offered.reach(gains, task.edit_budget)
        nearest = left.argsort(kind="stable")[:rivals]
        self.rivals = [self.rivals[index] for index in nearest]
        values = gains[:, nearest] / offered.costs[:, None]
        values += READABILITY * offered.closeness[:, None]
        return offered.best_at_each_position(task, values, per_position)
