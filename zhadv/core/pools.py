"""A strategy's candidates as cached lists, so that a search can weigh thousands as arrays.

Making a `Proposal` costs more than scoring it. So the built-in strategies give *pools*, which are
worked out once for a word or a gap, and only the candidates that a search tries become proposals.
"""

from array import array
from collections.abc import Iterable, Sequence
from operator import attrgetter

from zhadv.core.components import Strategy
from zhadv.core.edits import Edit, Proposal
from zhadv.core.text import Document

#: (start, end, replacement, closeness), with offsets counted from the start of a word.
WordChange = tuple[int, int, str, float]

# A named tuple's own constructor is Python code, and would double the cost of a proposal.
_new = tuple.__new__


class Pool:
    """The changes that one strategy offers at one place, closest first."""

    #: Whether some change stands for a proposal of several edits.
    has_compounds = False

    def __init__(self, strategy: str, changes: Iterable[WordChange]) -> None:
        self.strategy = strategy
        self.changes = list(changes)
        self.replacements = [change[2] for change in self.changes]
        #: Each change's start, end and closeness, in a form that is quick to join.
        self.numbers = array("d", [n for s, e, _, close in self.changes for n in (s, e, close)])

    def proposal(self, at: int, index: int) -> Proposal:
        """One of the changes, for a pool whose offsets count from `at`."""
        start, end, new, closeness = self.changes[index]
        edit = _new(Edit, (at + start, at + end, new, self.strategy))
        return _new(Proposal, ((edit,), closeness))


#: The offset in the text that a pool's own offsets count from, and the pool.
PlacedPool = tuple[int, Pool]


def as_proposals(pools: Sequence[PlacedPool]) -> list[Proposal]:
    """All the changes of one position's pools, closest first."""
    found = [pool.proposal(at, index) for at, pool in pools for index in range(len(pool.changes))]
    return sorted(found, key=attrgetter("closeness"), reverse=True) if len(pools) > 1 else found


class PooledStrategy(Strategy):
    """A strategy whose candidates do not depend on the edits so far. A subclass gives `pools`."""

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        """The disguises of the unit at `position`."""
        raise NotImplementedError

    def open_pools(
        self, document: Document, positions: Sequence[int]
    ) -> list[Sequence[PlacedPool]]:
        """Each position's `pools`, less the changes that would break an emoji or an accent."""
        found = [self.pools(document, position) for position in positions]
        if not document.whole_spans:
            return found
        return [[(at, _unbroken(document, at, pool)) for at, pool in pools] for pools in found]

    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        return list(map(as_proposals, self.open_pools(document, positions)))


def _unbroken(document: Document, at: int, pool: Pool) -> Pool:
    spans = set(zip(pool.numbers[::3], pool.numbers[1::3], strict=True))
    broken = {(s, e) for s, e in spans if document.breaks_whole_span(at + int(s), at + int(e))}
    return Pool(pool.strategy, (c for c in pool.changes if c[:2] not in broken)) if broken else pool
