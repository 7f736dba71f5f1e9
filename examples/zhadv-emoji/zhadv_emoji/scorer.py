from collections.abc import Sequence

from zhadv.core.components import Case
from zhadv.plugins.context import Context


class LongestScorer:
    def __init__(self, context: Context) -> None:
        """A scorer that learns would read `context.corpus` here."""

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        return [[len(unit) for unit in case.document.units] for case in cases]
