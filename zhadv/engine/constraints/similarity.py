"""A floor on the similarity of the edited sentence to the original."""

from collections.abc import Callable, Sequence

import numpy as np

from zhadv.core.edits import Edit, Proposal, edited_span
from zhadv.core.text import Document

# As TextFooler does, compare about fifteen words around the edit: across a long text, no single
# edit would move the score.
CHARACTERS_EACH_SIDE = 14


class SentenceSimilarity:
    def __init__(self, embed: Callable[[Sequence[str]], np.ndarray], floor: float) -> None:
        """`embed` gives vectors of unit length."""
        self._embed = embed
        self._floor = floor

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [value > self._floor for value in self.measure(document, edits, proposals)]

    def measure(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[float]:
        text = document.text
        pairs: list[str] = []
        for proposal in proposals:
            start = max(proposal.edits[0].start - CHARACTERS_EACH_SIDE, 0)
            end = proposal.edits[-1].end + CHARACTERS_EACH_SIDE
            pairs += (text[start:end], edited_span(text, (start, end), edits, proposal.edits))
        vectors = self._embed(pairs)
        return (vectors[::2] * vectors[1::2]).sum(axis=1).tolist()
