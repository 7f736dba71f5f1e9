"""Scorers that ask the victim what it makes of the text without each unit."""

import math

from zhadv.core.chunks import by_count
from zhadv.core.victim import Answer
from zhadv.engine.goal import Goal
from zhadv.engine.task import Asking, Task
from zhadv.plugins.context import Context
from zhadv.plugins.scorers.counts import LexiconScorer

# Ranking may take this share of the queries, which leaves the rest for edits.
SHARE_OF_QUERIES = 0.5
TIE_BREAK = 1e-9


class DeletionScorer:
    """TextFooler's importance."""

    filler = ""

    def __init__(self, context: Context) -> None:
        self._lexicon = LexiconScorer(context)

    def probe(self, task: Task) -> Asking[list[float]]:
        scores = [TIE_BREAK * score for score in self._lexicon.score([task.case])[0]]
        affordable = int(SHARE_OF_QUERIES * task.queries_left)
        if affordable < 2:
            return scores
        # When there are more units than queries, neighbours are probed together.
        size = math.ceil(len(task.editable) / affordable)
        groups = list(by_count(task.editable, size))
        text, spans = task.document.text, task.document.spans
        answers = yield [
            text[: spans[group[0]][0]] + self.filler + text[spans[group[-1]][1] :]
            for group in groups
        ]
        for group, answer in zip(groups, answers, strict=True):
            importance = self._importance(task.goal, answer)
            for position in group:
                scores[position] += importance
        return scores

    def _importance(self, goal: Goal, answer: Answer) -> float:
        rival = answer.label if isinstance(answer.label, str) else goal.anchor
        return _fall(goal, answer) - (_change(goal, answer, rival) if rival != goal.anchor else 0)


class MaskingScorer(DeletionScorer):
    """BERT-Attack's importance."""

    filler = "[MASK]"

    def _importance(self, goal: Goal, answer: Answer) -> float:
        return _fall(goal, answer)


def _fall(goal: Goal, answer: Answer) -> float:
    """The true label's fall or, when there is a target, the target's rise."""
    return (
        -_change(goal, answer, goal.target) if goal.target else _change(goal, answer, goal.anchor)
    )


def _change(goal: Goal, answer: Answer, label: str) -> float:
    """The label's probability before, less its probability now."""

    def probability(given: Answer) -> float:
        return given.scores.get(label, 0.0) if given.scores else float(given.label == label)

    return probability(goal.before) - probability(answer)
