"""Takes back the edits that a success does not need."""

import math
from itertools import count

from zhadv.core.victim import Answer
from zhadv.engine.draft import Draft
from zhadv.engine.task import Asking, Task

# A long draft is thinned in groups, so that the queries spent do not grow with its length.
MAX_GROUPS = 12
# Interpolation may creep where scores jump, so bisection takes over after this many guesses.
MOST_GUESSES = 4


def undo_needless(task: Task, draft: Draft) -> Asking[Draft]:
    """`draft` succeeds, and its proposals stand most useful first."""
    draft = yield from _shortest_start(task, draft)
    size = math.ceil(len(draft.proposals) / MAX_GROUPS)
    for first in reversed(range(0, len(draft.proposals), size)):
        shorter = Draft(task.document, draft.proposals[:first] + draft.proposals[first + size :])
        if _succeeds(task, shorter, *(yield [shorter])):
            draft = shorter
    return draft


def _shortest_start(task: Task, draft: Draft) -> Asking[Draft]:
    """The fewest of the first proposals that still succeed, found by interpolation search."""
    (answer,) = yield [draft]  # it was asked before, and so costs nothing
    fails, short_by = 0, task.goal.distance(task.goal.before)
    past_by = -task.goal.distance(answer)
    for guesses in count():
        if (unknown := len(draft.proposals) - fails) <= 1:
            break
        more = unknown // 2
        if guesses < MOST_GUESSES and short_by > 0 and past_by > 0:
            more = min(max(round(unknown * short_by / (short_by + past_by)), 1), unknown - 1)
        shorter = Draft(task.document, draft.proposals[: fails + more])
        (answer,) = yield [shorter]
        if _succeeds(task, shorter, answer):
            draft, past_by = shorter, -task.goal.distance(answer)
        else:
            fails, short_by = fails + more, task.goal.distance(answer)
    return draft


def _succeeds(task: Task, draft: Draft, answer: Answer) -> bool:
    # Without one of their neighbours, the other edits may spell what a constraint forbids.
    return task.goal.met_by(answer) and not task.broken_rule(draft)
