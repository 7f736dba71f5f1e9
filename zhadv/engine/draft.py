"""A text with some proposals applied, and what they cost."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from itertools import accumulate

from zhadv.core.edits import Edit, Proposal, apply_edits
from zhadv.core.slots import slot_bounds
from zhadv.core.surrogate import Change
from zhadv.core.text import Document


def footprint(document: Document, proposal: Proposal) -> tuple[list[int], int]:
    """The slots that a proposal takes, and its cost in units.

    An edit takes the whole of each unit that it touches, so no unit is edited twice.
    """
    slots: list[int] = []
    cost = 0
    for first, stop, _, _ in proposal.edits:
        if document.unit == "word":
            first, stop = _words_touched(document, first, stop)
        slots += range(*slot_bounds(first, stop))
        cost += stop - first or 1
    return slots, cost


def _words_touched(document: Document, start: int, end: int) -> tuple[int, int]:
    if start == len(document.text):
        return len(document.units), len(document.units)
    first = document.unit_at[start]
    if start == end == document.spans[first][0]:
        return first, first
    return first, document.unit_at[max(start, end - 1)] + 1


class Draft:
    """The original `document` with some `proposals` applied.

    Example:
        draft = task.original.plus(proposal)  # then draft.text, draft.edits and draft.cost
    """

    def __init__(self, document: Document, proposals: Iterable[Proposal] = ()) -> None:
        self.document = document
        self.proposals: list[Proposal] = []
        #: Sorted.
        self.edits: list[Edit] = []
        self.taken: set[int] = set()
        self.cost = 0
        self._text: str | None = None
        self._growth: list[int] = []
        for proposal in proposals:
            self.add(proposal)

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = apply_edits(self.document.text, self.edits)
        return self._text

    def add(self, proposal: Proposal) -> None:
        """In place, and cheap however long the text. Not for a draft that has been yielded."""
        slots, cost = footprint(self.document, proposal)
        self.proposals.append(proposal)
        for edit in proposal.edits:
            insort(self.edits, edit)
        self.taken.update(slots)
        self.cost += cost
        self._text, self._growth = None, []

    def copy(self) -> "Draft":
        draft = Draft(self.document)
        draft.proposals, draft.edits = self.proposals.copy(), self.edits.copy()
        draft.taken, draft.cost = self.taken.copy(), self.cost
        return draft

    def plus(self, proposal: Proposal) -> "Draft":
        """A new draft, whose text is made without redoing the edits so far."""
        start, end, replacement = self.change(proposal)
        draft = self.copy()
        draft.add(proposal)
        draft._text = self.text[:start] + replacement + self.text[end:]
        return draft

    def change(self, proposal: Proposal) -> Change:
        """A proposal as one replacement in this draft's `text`."""
        first, *others = proposal.edits
        start = self._offset(first)
        end, replacement = start + first.end - first.start, first.replacement
        for edit in others:
            resumes = self._offset(edit)
            replacement += self.text[end:resumes] + edit.replacement
            end = resumes + edit.end - edit.start
        return start, end, replacement

    def changes(self, proposals: Iterable[Proposal]) -> list[Change]:
        if self.proposals:
            return [self.change(proposal) for proposal in proposals]
        # Most are one edit of the original, and a search asks for a thousand at a time.
        return [p.edits[0][:3] if len(p.edits) == 1 else self.change(p) for p in proposals]

    @property
    def growth(self) -> list[int]:
        """How much longer the text is after each number of the `edits`, from none to all."""
        if not self._growth:
            self._growth = [*accumulate((len(e[2]) - e[1] + e[0] for e in self.edits), initial=0)]
        return self._growth

    def _offset(self, edit: Edit) -> int:
        return edit.start + self.growth[bisect_left(self.edits, edit)]
