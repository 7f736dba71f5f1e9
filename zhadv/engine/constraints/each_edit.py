"""The base of the constraints that judge each edit alone."""

from collections.abc import Sequence

from zhadv.core.components import Constraint
from zhadv.core.edits import Edit, Proposal
from zhadv.core.text import Document


class EditConstraint(Constraint):
    """A subclass gives `keeps`. The edits made so far do not matter to it."""

    judges_alone = True

    def keeps(self, document: Document, edit: Edit) -> bool:
        raise NotImplementedError

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> list[bool]:
        return [all(self.keeps(document, edit) for edit in p.edits) for p in proposals]
