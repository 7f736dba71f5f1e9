"""A text with some proposals applied, and what they cost."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from zhadv.core.edits import Edit, Proposal, apply_edits
from zhadv.core.surrogate import Change
from zhadv.core.text import Document


def _span_room(start: int, end: int) -> int:
    """A bit mask: bit `2i` is the gap before character i, and bit `2i + 1` is that character."""
    return (1 << (2 * end)) - (2 << (2 * start)) if start < end else 1 << (2 * start)


def footprint(document: Document, proposal: Proposal) -> tuple[int, int]:
    """The room that a proposal takes, and its cost in units.

    An edit takes the whole of each unit that it touches, so no unit is edited twice.
    """
    room = cost = 0
    for start, end, _, _ in proposal.edits:
        units = end - start
        if document.unit == "word" and start < len(document.text):
            first = document.unit_at[start]
            if units or document.spans[first][0] < start:
                last = document.unit_at[max(start, end - 1)]
                start, end = document.spans[first][0], document.spans[last][1]
                units = last - first + 1
        room |= _span_room(start, end)
        cost += max(units, 1)
    return room, cost


class Draft:
    """Immutable. `plus` makes the next one without redoing the edits so far."""

    def __init__(self, document: Document, proposals: Iterable[Proposal] = ()) -> None:
        self.document = document
        self.proposals = tuple(proposals)
        self.room = self.cost = 0
        for proposal in self.proposals:
            room, cost = footprint(document, proposal)
            self.room |= room
            self.cost += cost

    @cached_property
    def edits(self) -> list[Edit]:
        return sorted(edit for proposal in self.proposals for edit in proposal.edits)

    @cached_property
    def text(self) -> str:
        return apply_edits(self.document.text, self.edits)

    def plus(self, proposal: Proposal) -> "Draft":
        room, cost = footprint(self.document, proposal)
        start, end, replacement = self.change(proposal)
        draft = Draft(self.document)
        draft.proposals = (*self.proposals, proposal)
        draft.room, draft.cost = self.room | room, self.cost + cost
        draft.text = self.text[:start] + replacement + self.text[end:]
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

    def _offset(self, edit: Edit) -> int:
        return edit.start + self._growth[bisect_left(self.edits, edit)]

    @cached_property
    def _growth(self) -> list[int]:
        return list(accumulate((len(e[2]) - e[1] + e[0] for e in self.edits), initial=0))
