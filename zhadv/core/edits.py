"""Span edits: the only form of a perturbed text."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """Replaces `text[start:end]`. Offsets count code points; `start == end` inserts."""

    start: int
    end: int
    replacement: str
    strategy: str


class Proposal(NamedTuple):
    """Edits, in order, that apply whole or not at all.

    `closeness` runs from 0 to 1 on one scale for all strategies: from 0.8 a reader barely pauses,
    from 0.5 the context settles it, and below that it takes effort.
    """

    edits: tuple[Edit, ...]
    closeness: float


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces: list[str] = []
    cursor = 0
    for edit in sorted(edits):
        if not cursor <= edit.start <= edit.end <= len(text):
            raise ValueError(f"{edit} overlaps another edit or lies outside the text")
        pieces += (text[cursor : edit.start], edit.replacement)
        cursor = edit.end
    pieces.append(text[cursor:])
    return "".join(pieces)
