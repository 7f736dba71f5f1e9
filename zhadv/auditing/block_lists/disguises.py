"""Draws the disguises of one word, a few for each strategy."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from zhadv.core.components import Case
from zhadv.core.settings import EditLimits
from zhadv.core.text import Document
from zhadv.engine.draft import Draft
from zhadv.engine.task import Task
from zhadv.plugins.assembly import assemble, resolve_settings
from zhadv.plugins.context import Context

#: They are drawn at random, since a strategy's closest disguises are also the easiest to catch.
PER_STRATEGY = 4
#: The name under which two strategies are used at once.
MIXED = "mixed"
#: Pairs of edits to draw for it. Many collide or break a constraint.
MIXING_TRIES = 40
#: A longer entry is disguised at this many of its characters, drawn at random.
MOST_POSITIONS = 8


class WordDisguiser:
    """It keeps the limits of the `query` recipe, less the one on the share of a text edited."""

    def __init__(self, limits: EditLimits, seed: int) -> None:
        given = limits.attack("query", search="ranked", scorer="random", rate=1, seed=seed)
        settings = resolve_settings(replace(given, unit="char"), trained=False)
        self.context = Context(settings)
        self._attack, self._seed = assemble(self.context, settings), seed

    def disguises(self, word: str) -> dict[str, list[str]]:
        """By strategy, and closest first. None holds the word whole, and none comes twice."""
        rng = random.Random(f"{self._seed} {word}")
        task = Task(self._attack, Case(Document(word, "char"), None, rng))
        positions = rng.sample(task.editable, min(len(task.editable), MOST_POSITIONS))
        seen: set[str] = set()

        def is_new(draft: Draft) -> bool:
            is_wanted = word not in draft.text and draft.text not in seen
            seen.add(draft.text)
            return is_wanted and (word, draft.text) not in self._attack.banned

        def first(drafts: Iterable[Draft]) -> list[Draft]:
            return list(islice(filter(is_new, drafts), PER_STRATEGY))

        drawn = {}
        for strategy in self._attack.strategies if positions else ():
            offered = [*chain(*task.proposals(task.original, positions, [strategy]))]
            rng.shuffle(offered)
            allowed = (each for each in offered if task.allows(task.original, each))
            drawn[strategy.name] = first(map(task.original.plus, allowed))
        drawn[MIXED] = first(_mixed(task, [drafts for drafts in drawn.values() if drafts]))
        return {
            name: [draft.text for draft in sorted(drafts, key=_closeness, reverse=True)]
            for name, drafts in drawn.items()
            if drafts
        }


def _mixed(task: Task, by_strategy: list[list[Draft]]) -> Iterator[Draft]:
    rng = task.case.rng
    for _ in range(MIXING_TRIES if len(by_strategy) > 1 else 0):
        draft, other = map(rng.choice, rng.sample(by_strategy, 2))
        if task.allows(draft, other.proposals[0]):
            yield draft.plus(other.proposals[0])


def _closeness(draft: Draft) -> float:
    return min(proposal.closeness for proposal in draft.proposals)
