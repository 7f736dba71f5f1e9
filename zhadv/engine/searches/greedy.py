"""The search of TextFooler and BERT-Attack: unit by unit, keep the candidate that hurts most."""

import math
from collections.abc import Callable, Sequence

from zhadv.core.edits import Edit, Proposal
from zhadv.core.text import Document
from zhadv.engine.task import Asking, Outcome, Task

Similarity = Callable[[Document, Sequence[Edit], Sequence[Proposal]], Sequence[float]]


class GreedySearch:
    def __init__(self, top_share: float = 1.0, similarity: Similarity | None = None) -> None:
        """Edits the `top_share` of ranked units at most.

        Of the candidates that flip, it takes the most similar, or else the first offered.
        """
        self._top_share = top_share
        self._similarity = similarity

    def search(self, task: Task) -> Asking[Outcome]:
        goal, draft = task.goal, task.original
        distance = goal.distance(goal.before)
        reach = max(math.ceil(self._top_share * len(task.document.units)), task.edit_budget)
        for position in task.ranked()[:reach]:
            edits_left = task.edit_budget - draft.cost
            if not edits_left:
                break
            (offered,) = task.proposals(draft, [position])
            # Spread a small budget over the edits still to make.
            proposals = task.allowed(draft, offered)[: max(1, task.queries_left // edits_left)]
            if not proposals:
                continue
            drafts = [draft.plus(proposal) for proposal in proposals]
            answers = yield drafts
            if flips := [p for p, a in zip(proposals, answers, strict=True) if goal.met_by(a)]:
                if self._similarity and len(flips) > 1:
                    values = self._similarity(task.document, draft.edits, flips)
                    flips = [flips[values.index(max(values))]]
                return draft.plus(flips[0]), "flipped"
            distances = [goal.distance(answer) for answer in answers]
            # A tie is kept too, or a victim that gives only labels would never be edited twice.
            if min(distances) <= distance:
                distance = min(distances)
                draft = drafts[distances.index(distance)]
        return task.exhausted(draft)
