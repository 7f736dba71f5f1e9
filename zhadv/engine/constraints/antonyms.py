"""Guards against turning a word into its opposite."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from zhadv.core.components import Constraint
from zhadv.core.edits import Edit, Proposal, edited_span
from zhadv.core.text import LONGEST_WORD, Document, Span
from zhadv.dictionaries.dictionary import Dictionary


class NoAntonyms(Constraint):
    """No word becomes its opposite, through one edit or through several together."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._antonyms = dict(dictionary.antonyms)
        # Opposites that differ in one character make those characters opposites in any word.
        for word, opposites in dictionary.antonyms.items():
            for opposite in (other for other in opposites if len(other) == len(word)):
                differences = [(a, b) for a, b in zip(word, opposite, strict=True) if a != b]
                for a, b in differences if len(differences) == 1 else ():
                    self._antonyms[a] = self._antonyms.get(a, frozenset()) | {b}
        self._opposite_letters: dict[str, set[str]] = {}
        for word, opposites in self._antonyms.items():
            for char in word:
                self._opposite_letters.setdefault(char, set()).update(*opposites)
        self._letters = frozenset("".join(dictionary.antonyms))
        self._holds = lru_cache(maxsize=1 << 14)(self._find_inside)
        #: What an insertion could add to a word, on the way to a longer opposite.
        self._added_letters = frozenset(
            char
            for word, opposites in dictionary.antonyms.items()
            for opposite in opposites
            if len(opposite) > len(word)
            for char in opposite
            if opposite.count(char) > word.count(char)
        )
        self._at_risk = lru_cache(maxsize=4096)(self._find_at_risk)

    def needs_context(self, old: str, new: str) -> bool:
        """Whether the edit could be one step from some word towards its opposite."""
        if not old:
            return self._added_letters.issuperset(new)
        return any(self._opposite_letters.get(char, set()).issuperset(new) for char in old)

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [not self._reverses(document.text, edits, p.edits) for p in proposals]

    def _reverses(self, text: str, edits: Sequence[Edit], new: Sequence[Edit]) -> bool:
        for edit in new:
            # Most replacements are in no opposite, and need no look at their surroundings.
            if self._letters.issuperset(edit.replacement) and self._spells(text, edits, new, edit):
                return True
            if len(edit.replacement) > 1 and self._holds(
                text[edit.start : edit.end], edit.replacement
            ):
                return True
        return False

    def _spells(self, text: str, edits: Sequence[Edit], new: Sequence[Edit], edit: Edit) -> bool:
        """Whether `edit`, one of the `new`, completes the opposite of a word around it."""
        at = max(edit.start - LONGEST_WORD, 0)
        nearby = text[at : edit.end + LONGEST_WORD]
        return any(
            edited_span(text, (at + start, at + end), earlier, new) in opposites
            for start, end, opposites, spelling in self._at_risk(
                nearby, edit.start - at, edit.end - at
            )
            if spelling.issuperset(edit.replacement)
            for earlier in (edits, ())
        )

    def _find_inside(self, old: str, replacement: str) -> bool:
        """An opposite inside a longer replacement, as in 好吃 to 很难吃."""
        return any(
            opposite in replacement and opposite not in old
            for word in {old, *old}
            for opposite in self._antonyms.get(word, ())
        )

    def _find_at_risk(
        self, text: str, start: int, end: int
    ) -> list[tuple[int, int, frozenset[str], set[str]]]:
        """The spans around an edit that have opposites, with those and their characters."""
        return [
            (*span, opposites, set("".join(opposites)))
            for span in _spans_around(text, start, end)
            if (opposites := self._antonyms.get(text[slice(*span)]))
        ]


def _spans_around(text: str, start: int, end: int) -> Iterator[Span]:
    """`start:end` itself, and each span up to a word long that holds it."""
    yield start, end
    for left in range(max(end - LONGEST_WORD, 0), start + 1):
        for right in range(end, min(left + LONGEST_WORD, len(text)) + 1):
            yield left, right
