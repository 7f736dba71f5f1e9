"""Rules out the edits that a review found to change a text's meaning."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from zhadv.core.components import Constraint
from zhadv.core.edits import Edit, Proposal
from zhadv.core.text import Document

# More than the rows that are searched side by side.
TEXTS_REMEMBERED = 2048


class Bans(Constraint):
    """Each ban is a piece of text and a form that it may not take, such as ("好吃", "不吃")."""

    def __init__(self, bans: Iterable[tuple[str, str]]) -> None:
        self._forms: defaultdict[str, set[str]] = defaultdict(set)
        for original, form in bans:
            self._forms[original].add(form)
        self._places = lru_cache(TEXTS_REMEMBERED)(lambda text: list(self._find(text)))

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [not self.forbids(document.text, (*edits, *p.edits)) for p in proposals]

    def forbids(self, text: str, edits: Sequence[Edit]) -> bool:
        """Whether some of the `edits` give a piece a banned form, whatever the others do."""
        for start, end in self._places(text):
            inside = sorted(edit for edit in edits if start <= edit.start and edit.end <= end)
            forms = self._forms[text[start:end]] if inside else ()
            if any(_can_spell(text, start, end, inside, form) for form in forms):
                return True
        return False

    def _find(self, text: str) -> Iterator[tuple[int, int]]:
        for original in self._forms:
            start = text.find(original)
            while start >= 0:
                yield start, start + len(original)
                start = text.find(original, start + 1)


def _can_spell(text: str, start: int, end: int, edits: Sequence[Edit], form: str) -> bool:
    """Whether a choice among the sorted `edits` turns `text[start:end]` into `form`."""
    # Each state is how far a choice has read `text`, and how much of `form` it has written.
    states: set[tuple[int, int]] = set()
    for edit in edits:
        for read, written in [(start, 0), *states]:
            more = text[read : edit.start] + edit.replacement
            if read <= edit.start and form.startswith(more, written):
                states.add((edit.end, written + len(more)))
    return any(text[read:end] == form[written:] for read, written in states)
