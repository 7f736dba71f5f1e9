"""The baseline that any scorer should beat."""

from collections.abc import Sequence

from zhadv.core.components import Case
from zhadv.plugins.context import Context


class RandomScorer:
    def __init__(self, context: Context) -> None:
        pass

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        return [[case.rng.random() for _ in case.document.units] for case in cases]
