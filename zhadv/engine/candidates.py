"""A row's candidate edits as arrays. Each becomes a `Proposal` only when a search tries it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from zhadv.core.components import Strategy
from zhadv.core.edits import Proposal
from zhadv.core.pools import PlacedPool, Pool, PooledStrategy
from zhadv.core.slots import slot_bounds
from zhadv.core.surrogate import Changes
from zhadv.core.text import Document
from zhadv.engine.draft import Draft, footprint
from zhadv.engine.task import Task

#: A position, the index of a strategy in the attack, and one of its placed pools there.
PoolAt = tuple[int, int, int, Pool]


class _ProposedPool(Pool):
    """What a strategy without pools has proposed. A proposal of several edits is one change."""

    def __init__(self, original: Draft, proposals: Sequence[Proposal]) -> None:
        super().__init__("", ((*original.change(each), each.closeness) for each in proposals))
        self._proposals = proposals
        self.has_compounds = any(len(each.edits) > 1 for each in proposals)

    def proposal(self, at: int, index: int) -> Proposal:
        return self._proposals[index]


def pools_at(
    task: Task, strategy: Strategy, positions: Sequence[int]
) -> Iterable[Sequence[PlacedPool]]:
    """For each position, what the strategy offers for the original text."""
    # A subclass that gives its own `propose` means it.
    if isinstance(strategy, PooledStrategy) and type(strategy).propose is PooledStrategy.propose:
        return strategy.open_pools(task.document, positions)
    offered = task.proposals(task.original, positions, [strategy])
    return ([(0, _ProposedPool(task.original, found))] if found else () for found in offered)


class Candidates:
    """Candidates grouped by position. The constraints have not seen them: `Task.allowed` asks.

    Example:
        candidates = offered(task, scope)
        draft = candidates.fill(task, task.original, np.argsort(-candidates.closeness), cost=3)
    """

    def __init__(
        self,
        document: Document,
        sources: Sequence[PoolAt],
        columns: np.ndarray,
        closeness: np.ndarray,
        replacements: Sequence[str],
    ) -> None:
        self._document, self._sources, self._columns = document, sources, columns
        #: Each candidate's unit, its strategy's index in the attack, and its span in the text.
        self.positions, self.strategies, self.starts, self.ends = columns[:4]
        self.closeness, self.replacements = closeness, replacements
        self._made: dict[int, Proposal] = {}
        self._indices: dict[Proposal, int] = {}

    @classmethod
    def gathered(cls, document: Document, sources: Sequence[PoolAt]) -> "Candidates":
        """The `sources` of one position must stand together."""
        pools = [source[3] for source in sources]
        sizes = np.array([len(pool.changes) for pool in pools], np.intp)
        numbers = np.frombuffer(b"".join([pool.numbers for pool in pools])).reshape(-1, 3)
        heads = [(unit, kind, at, at, n, 0) for n, (unit, kind, at, _) in enumerate(sources)]
        table = np.fromiter(chain.from_iterable(heads), np.intp).reshape(-1, 6).T
        table[5] = sizes - sizes.cumsum()
        columns = table.repeat(sizes, axis=1)
        columns[2:4] += numbers[:, :2].T.astype(np.intp)
        columns[5] += np.arange(len(numbers))  # the place in its pool
        replacements: list[str] = []
        for pool in pools:
            replacements += pool.replacements
        return cls(document, sources, columns, numbers[:, 2], replacements)

    def __len__(self) -> int:
        return len(self.replacements)

    def take(self, indices: np.ndarray) -> "Candidates":
        """Some of them. With `indices` in ascending order, they stay grouped by position."""
        texts = [self.replacements[index] for index in indices.tolist()]
        columns, closeness = self._columns.take(indices, axis=1), self.closeness.take(indices)
        return Candidates(self._document, self._sources, columns, closeness, texts)

    def proposal(self, index: int) -> Proposal:
        if (made := self._made.get(index)) is None:
            _, _, at, pool = self._sources[self._columns.item(4, index)]
            made = self._made[index] = pool.proposal(at, self._columns.item(5, index))
            self._indices[made] = index
        return made

    def proposals(self, indices: np.ndarray) -> Iterator[Proposal]:
        return map(self.proposal, indices.tolist())

    def index(self, proposal: Proposal) -> int:
        """Of the candidate that makes the same change, or -1 if there is none."""
        if (index := self._indices.get(proposal)) is None:
            return self._by_change.get(Draft(self._document).change(proposal), -1)
        return index

    @cached_property
    def _by_change(self) -> dict[tuple[int, int, str], int]:
        return dict(zip(self.changes, range(len(self)), strict=True))

    def distinct(self) -> "Candidates":
        """Without repeats. Each character of a word offers the disguises of the whole word."""
        if len(self._by_change) == len(self):
            return self
        return self.take(np.array(sorted(self._by_change.values()), np.intp))

    @cached_property
    def changes(self) -> Changes:
        """Each as one replacement in the original text."""
        return Changes(self.starts, self.ends, self.replacements)

    def changes_on(self, draft: Draft, indices: np.ndarray) -> Changes:
        """Some that are `free_beside` the draft, as replacements in its text."""
        some = self.take(indices)
        if not draft.edits:
            return some.changes
        if len(self._compound):
            return Changes.of(draft.changes(self.proposals(indices)))
        slots = [slot_bounds(edit.start, edit.end)[0] for edit in draft.edits]
        earlier = np.searchsorted(slots, slot_bounds(some.starts, some.ends)[0])
        shifts = np.take(draft.growth, earlier)
        return Changes(some.starts + shifts, some.ends + shifts, some.replacements)

    @cached_property
    def costs(self) -> np.ndarray:
        """As `footprint` counts them."""
        first, stop = self._units
        costs = np.maximum(stop - first, 1)
        for index in self._compound:
            costs[index] = footprint(self._document, self.proposal(index))[1]
        return costs

    def free_beside(self, draft: Draft) -> np.ndarray:
        """For each, whether it leaves the draft's edits alone."""
        taken = np.zeros(2 * len(self._document.units) + 2, np.intp)
        taken[[slot + 1 for slot in draft.taken]] = 1
        first, stop = taken.cumsum().take(self._slots)
        free = first == stop
        for index in self._compound:
            free[index] = draft.taken.isdisjoint(footprint(self._document, self.proposal(index))[0])
        return free

    def fill(self, task: Task, draft: Draft, order: np.ndarray, cost: int) -> Draft:
        """As `Task.fill`, but what cannot fit is passed over without being made a proposal."""
        draft = draft.copy()
        taken, (first_slots, costs) = draft.taken, self._sizes
        for index in order.tolist():
            if first_slots[index] in taken or draft.cost + costs[index] > task.edit_budget:
                continue
            if task.allows(draft, proposal := self.proposal(index)):
                draft.add(proposal)
                if draft.cost >= cost:
                    break
        return draft

    def reach(self, gains: np.ndarray, budget: int) -> np.ndarray:
        """For each row, about the most that `budget` edits at distinct positions can gain."""
        best = np.maximum.reduceat(gains / self.costs, self.group_starts, axis=1)
        best.sort()
        return np.maximum(best[:, -budget:], 0).sum(axis=1)

    @cached_property
    def group_starts(self) -> np.ndarray:
        """The index of each position's first candidate."""
        return np.concatenate([[0], (self.positions[1:] != self.positions[:-1]).nonzero()[0] + 1])

    @cached_property
    def _sizes(self) -> tuple[list[int], list[int]]:
        return self._slots[0].tolist(), self.costs.tolist()

    @cached_property
    def _slots(self) -> np.ndarray:
        return np.array(slot_bounds(*self._units))

    @cached_property
    def _units(self) -> tuple[np.ndarray, np.ndarray]:
        """The first unit that each touches, and the one past its last."""
        if self._document.unit == "char":
            return self.starts, self.ends
        bounds = np.array([0, *(end for _, end in self._document.spans)])
        first = np.searchsorted(bounds, self.starts, "right") - 1
        return np.asarray(first), np.asarray(np.searchsorted(bounds, self.ends))

    @cached_property
    def _compound(self) -> list[int]:
        """The candidates of several edits, which the arrays see only as one wide change."""
        sources = [n for n, source in enumerate(self._sources) if source[3].has_compounds]
        if not sources:
            return []
        suspects = np.flatnonzero(np.isin(self._columns[4], sources)).tolist()
        return [index for index in suspects if len(self.proposal(index).edits) > 1]
