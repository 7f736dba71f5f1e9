"""Leaves addresses, numbers that must be exact, and the user's patterns alone."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

from zhadv.core.components import Constraint
from zhadv.core.edits import Edit, Proposal
from zhadv.core.patterns import UserPattern
from zhadv.core.protected import protected_spans
from zhadv.core.slots import is_locked, locked_slots
from zhadv.core.text import Document, Span


class ProtectedSpans(Constraint):
    only_locks = True
    judges_alone = True

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = list(map(UserPattern, patterns))
        self._slots: WeakKeyDictionary[Document, bytearray] = WeakKeyDictionary()

    def locked(self, document: Document) -> list[Span]:
        return protected_spans(document.text, self._patterns)

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        if (slots := self._slots.get(document)) is None:
            slots = self._slots[document] = locked_slots(len(document.text), self.locked(document))
        return [
            not any(is_locked(slots, start, end) for start, end, _, _ in proposal.edits)
            for proposal in proposals
        ]
