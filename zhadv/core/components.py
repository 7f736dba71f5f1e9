"""What a plugin implements, beside `Victim`."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from zhadv.core.edits import Edit, Proposal
from zhadv.core.rows import Label
from zhadv.core.text import Document


@dataclass(frozen=True)
class Case:
    """One row under attack. `rng` depends on the seed and the row alone."""

    document: Document
    label: Label | None
    rng: random.Random


class Strategy(Protocol):
    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        """For each position, the ways to disguise that unit, given the `edits` made so far.

        Offsets refer to `document.text`. The engine drops what overlaps or breaks a constraint.
        """


class Scorer(Protocol):
    def score(self, cases: Sequence[Case]) -> Sequence[Sequence[float]]:
        """For each case, one number a unit. Higher units are edited first."""


class Constraint(Protocol):
    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> Sequence[bool]:
        """For each proposal, whether it may join `edits`, which are sorted."""


class Defence(Protocol):
    def restore(self, texts: Sequence[str]) -> list[list[Edit]]:
        """For each text, the sorted edits that undo its disguises."""
