"""Span edits: the only form of a perturbed text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from zhadv.core.text import Span


class Edit(NamedTuple):
    """Replaces `text[start:end]`. Offsets count code points; `start == end` inserts."""

    start: int
    end: int
    replacement: str
    strategy: str


class Proposal(NamedTuple):
    """Edits, in order, that apply whole or not at all.

    `closeness` runs from 0 to 1 on one scale for all strategies: from 0.8 a reader understands
    at once, from 0.5 a reader needs the context, and below that a reader needs some effort.
    """

    edits: tuple[Edit, ...]
    closeness: float


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """`text` with the `edits` made. They may come in any order, but may not overlap.

    Example:
        apply_edits("讨厌", [Edit(0, 1, "tao", "pinyin")])  # "tao厌"
    """
    pieces: list[str] = []
    cursor = 0
    for edit in sorted(edits):
        if not cursor <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        pieces += (text[cursor : edit.start], edit.replacement)
        cursor = edit.end
    pieces.append(text[cursor:])
    return "".join(pieces)


def edited_span(text: str, span: Span, edits: Sequence[Edit], extra: Sequence[Edit] = ()) -> str:
    """`text[span]` after those of the sorted `edits` and the `extra` ones that lie inside it."""
    start, end = span
    nearby = edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))]
    inside = [e for e in (*nearby, *extra) if start <= e.start and e.end <= end]
    return apply_edits(
        text[start:end], [Edit(e.start - start, e.end - start, *e[2:]) for e in inside]
    )
