"""Guards against edits that change what a text says."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from zhadv.core.edits import Edit, Proposal, apply_edits
from zhadv.core.text import Document, Span
from zhadv.dictionaries.dictionary import Dictionary

LONGEST_WORD = 4


def edited_span(text: str, span: Span, edits: Sequence[Edit], extra: Sequence[Edit] = ()) -> str:
    """`text[span]` after those of the sorted `edits` and the `extra` ones that lie inside it."""
    start, end = span
    nearby = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
    inside = [e for e in (*nearby, *extra) if start <= e.start and e.end <= end]
    return apply_edits(
        text[start:end], [Edit(e.start - start, e.end - start, *e[2:]) for e in inside]
    )


def _spans_around(text: str, start: int, end: int) -> Iterator[Span]:
    """`start:end` itself, and each span up to a word long that holds it."""
    yield start, end
    for left in range(max(end - LONGEST_WORD, 0), start + 1):
        for right in range(end, min(left + LONGEST_WORD, len(text)) + 1):
            yield left, right


class NoAntonyms:
    """No word becomes its opposite, through one edit or through several together."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._antonyms = dict(dictionary.antonyms)
        # Opposites that differ in one character make those characters opposites in any word.
        for word, opposites in dictionary.antonyms.items():
            for opposite in (other for other in opposites if len(other) == len(word)):
                differences = [(a, b) for a, b in zip(word, opposite, strict=True) if a != b]
                for a, b in differences if len(differences) == 1 else ():
                    self._antonyms[a] = self._antonyms.get(a, frozenset()) | {b}
        self._letters = frozenset("".join(dictionary.antonyms))
        self._at_risk = lru_cache(maxsize=4096)(self._find_at_risk)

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

    def _holds(self, old: str, replacement: str) -> bool:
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


class KeepNegation:
    """No negation is added, removed, moved or disguised. 不错 and 非常 negate nothing."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._negators = dictionary.negators
        self._any_negator = re.compile("|".join(map(re.escape, self._negators)) or "(?!)")
        self._harmless = dictionary.non_negations
        self._harmless_pairs = {w[at : at + 2] for w in self._harmless for at in range(len(w))}
        self._word = dictionary.word
        self._negations = lru_cache(maxsize=4096)(self._find_negations)

    def locked(self, document: Document) -> list[Span]:
        return [(index, index + 1) for index in self._find_negations(document.text)]

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [all(self._keeps(document.text, edit) for edit in p.edits) for p in proposals]

    def _keeps(self, text: str, edit: Edit) -> bool:
        start, end, replacement, _ = edit
        old = text[start:end]
        if self._negators.isdisjoint(old + replacement):
            return True
        left = text[max(start - LONGEST_WORD, 0) : start]
        right = text[end : end + LONGEST_WORD]

        def count(middle: str) -> int:
            found = self._negations(left + middle + right)
            return sum(len(left) <= index < len(left) + len(middle) for index in found)

        # A negation may stay inside a rewritten word (不好 to 不佳), but not change places.
        return count(old) == count(replacement) and (not count(old) or old[0] == replacement[0])

    def _find_negations(self, text: str) -> list[int]:
        return [
            index
            for index in map(re.Match.start, self._any_negator.finditer(text))
            if self._harmless_pairs.isdisjoint(
                (text[index - 1 : index + 1], text[index : index + 2])
            )
            or not any(
                text[a:b] in self._harmless and not self._runs_on(text, index, b)
                for a, b in _spans_around(text, index, index + 1)
            )
        ]

    def _runs_on(self, text: str, negator: int, end: int) -> bool:
        """Whether a harmless word is only the start of a negated one: 不管 in 不管用."""
        rest = text[negator + 1 : end + 1]
        return 1 < len(rest) > end - negator - 1 and self._word(rest) is not None


class SamePartOfSpeech:
    """A word that becomes another known word keeps its broad part of speech."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._dictionary = dictionary

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [all(self._keeps(document, edit) for edit in p.edits) for p in proposals]

    def _keeps(self, document: Document, edit: Edit) -> bool:
        if edit.start == edit.end:
            return True
        start = document.word_spans[document.word_at[edit.start]][0]
        end = document.word_spans[document.word_at[edit.end - 1]][1]
        old = self._dictionary.word(document.text[start:end])
        new = self._dictionary.word(edited_span(document.text, (start, end), (), [edit]))
        # jieba's tags start with the broad class: n, nr and ns are all nouns.
        return old is None or new is None or old.pos[:1] == new.pos[:1]
