"""A beam search of a batch's steps through the trie of a block list.

Nearly all the work lies in a word's first two characters, since few walks get further. So a walk
must have some evidence by then, and more if it has replaced both.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import ranges, rows_at
from zhadv.runtime.matching.readings import ListReadings
from zhadv.runtime.matching.steps import Steps
from zhadv.runtime.matching.surprise import Surprise
from zhadv.runtime.tokens import NAT
from zhadv.runtime.trie import Trie

#: A walk must keep its evidence above 0. A crowded list raises that floor at the second character
#: by these multiples of its crowding: where one of the two is replaced, and where both are.
ONE_REPLACED = 0.9
BOTH_REPLACED = 1.5
#: Added where a disguised character makes a dictionary word with its neighbour as it is written.
IN_A_WORD = -3 * NAT
#: In characters. A longer word is not sought in disguise, since each level holds its walks.
MAX_DEPTH = 32
#: Readings tried at a time, which bounds the memory.
TRIED_AT_ONCE = 1 << 16


class Walks(NamedTuple):
    """Each has read the first characters of some word."""

    #: Its first step and its last, and where it is in the trie.
    first: np.ndarray
    last: np.ndarray
    node: np.ndarray
    evidence: np.ndarray
    #: How many pieces it has read as other characters, and whether the last was one.
    replaced: np.ndarray
    last_replaced: np.ndarray
    is_disguise: np.ndarray


class Walker:
    """For one batch. `crowding` is the further evidence that a word of two characters needs."""

    def __init__(
        self, trie: Trie, readings: ListReadings, steps: Steps, surprise: Surprise, crowding: int
    ) -> None:
        self._trie, self._readings, self._steps = trie, readings, steps
        self._floors = np.rint(crowding * np.array([ONE_REPLACED, BOTH_REPLACED])).astype(np.intp)
        self._counts = np.bincount(steps.source, minlength=steps.target.max() + 1)
        self._firsts = np.cumsum(self._counts) - self._counts
        # A swap's second step starts at a node of its own, and a step past a gap has no neighbour.
        follows = (steps.source == steps.start) | (steps.source >= len(surprise.tokens))
        self._in_word = IN_A_WORD * (surprise.in_word[steps.start] & follows)
        self._link = surprise.link

    def walks(self) -> Iterator[Walks]:
        """Those that are disguises, and have reached the end of a word."""
        trie, waiting = self._trie, [(self._started(), 1)]
        while waiting:
            if (walks := next(waiting[-1][0], None)) is None:
                waiting.pop()
                continue
            ended = np.flatnonzero(trie.is_word[walks.node] & walks.is_disguise)
            if len(ended := ended[self._steps.closes[walks.last[ended]]]):
                yield rows_at(walks, ended)
            if (depth := waiting[-1][1]) > 1:
                walks = self._merged(rows_at(walks, trie.is_inner[walks.node]))
            if len(walks.node) and depth < MAX_DEPTH:
                waiting.append((self._extended(walks, depth), depth + 1))

    def _started(self) -> Iterator[Walks]:
        steps = self._steps
        step = np.flatnonzero(steps.opens)
        at, node = self._trie.step(0, steps.symbol[step])
        own, no = step[at], np.zeros(len(at), bool)
        yield Walks(own, own, node, steps.evidence[own], 0 * no, no, steps.is_disguise[own])
        # A reading is worth trying only if the next step could lift it to the floor.
        ahead = np.zeros(len(self._counts), np.intp)
        np.maximum.at(ahead, steps.source, steps.evidence + self._in_word)
        evidence = steps.disguised_evidence[step]
        floor = self._floors[0] + self._link[steps.start[step]] - ahead[steps.target[step]]
        for at, node, cost in self._replaced(0 * step, step, evidence - floor):
            own, yes = step[at], np.ones(len(at), bool)
            yield Walks(own, own, node, evidence[at] - cost, 1 * yes, yes, yes)

    def _extended(self, walks: Walks, depth: int) -> Iterator[Walks]:
        steps, target = self._steps, self._steps.target[walks.last]
        walk, step, _ = ranges(self._firsts[target], self._counts[target])
        node = walks.node[walk]

        def reached(at: np.ndarray, node: np.ndarray, added: np.ndarray, other: bool) -> Walks:
            own, taken = rows_at(walks, walk[at]), step[at]
            is_changed = own.last_replaced | steps.is_disguise[taken] | other
            evidence = own.evidence + added + self._in_word[taken] * is_changed
            replaced = own.replaced + other, np.full(len(at), other)
            return Walks(own.first, taken, node, evidence, *replaced, own.is_disguise | is_changed)

        at, plain = self._trie.step(node, steps.symbol[step])
        yield reached(at, plain, steps.evidence[step[at]], False)
        before, added = walks.evidence, steps.disguised_evidence[step] + self._in_word[step]
        if depth == 1:
            before = before - self._floors[walks.replaced] - self._link[steps.start[walks.first]]
            added -= self._link[steps.end[step]]
        for at, other, cost in self._replaced(node, step, before[walk] + added):
            yield reached(at, other, steps.disguised_evidence[step[at]] - cost, True)

    def _replaced(
        self, node: np.ndarray, step: np.ndarray, budget: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The readings within budget that the trie has: whose each is, its node and its cost."""
        readings, tried = self._readings, np.flatnonzero(budget > 0)
        first, count = readings.within(self._steps.form[step[tried]], budget[tried])
        blocks = np.flatnonzero(np.diff(np.cumsum(count) // TRIED_AT_ONCE)) + 1
        for block in map(slice, [0, *blocks], [*blocks, None]):
            owner, cell, _ = ranges(first[block], count[block])
            at, reached = self._trie.step(node[tried[block]][owner], readings.codes[cell])
            yield tried[block][owner[at]], reached, readings.costs[cell[at]]

    def _merged(self, walks: Walks) -> Walks:
        """The best of those that will have the same future, so that their number cannot explode."""
        steps = self._steps
        keys = walks.node, steps.target[walks.last], steps.start[walks.first]
        order = np.lexsort((-walks.evidence, *keys))
        is_new = np.any([np.diff(key[order], prepend=-1) for key in keys], axis=0)
        return rows_at(walks, order[is_new])
