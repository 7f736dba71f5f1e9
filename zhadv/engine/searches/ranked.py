"""AEGP's search: from the most important unit down, each with a randomly drawn candidate."""

from collections.abc import Iterator

from zhadv.core.edits import Proposal
from zhadv.engine.draft import Draft
from zhadv.engine.task import Outcome, Task


class RankedRandomSearch:
    def edit(self, task: Task) -> Outcome:
        draft = task.original.copy()
        for position in task.ranked():
            if draft.cost == task.edit_budget:
                break
            drawn = (p for p in _shuffled(task, draft, position) if task.allows(draft, p))
            if proposal := next(drawn, None):
                draft.add(proposal)
        return task.exhausted(draft)


def _shuffled(task: Task, draft: Draft, position: int) -> Iterator[Proposal]:
    """A strategy is drawn first, or those with the longest lists would crowd out the rest."""
    rng, strategies = task.case.rng, task.attack.strategies
    for strategy in rng.sample(strategies, len(strategies)):
        (proposals,) = task.proposals(draft, [position], [strategy])
        yield from rng.sample(proposals, len(proposals))
