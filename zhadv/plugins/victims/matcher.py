"""A block list that sees through disguises: a text is blocked if the matcher finds a word in it."""

from dataclasses import dataclass

from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.context import Context


class MatcherVictim(Victim):
    """`argument` is a list's file, or the folder of a saved matcher."""

    labels = ("allow", "block")
    output = "labels"
    batch_size = 1024
    is_block_list = True

    @dataclass(frozen=True)
    class Options:
        #: As `zhadv match --threshold`.
        threshold: float | None = None

    def __init__(self, argument: str, spec: VictimSpec, options: Options) -> None:
        from zhadv.plugins.defences.matching import make_matcher

        self._matcher = make_matcher(Context(), argument, threshold=options.threshold)
        self.words = self._matcher.words

    def predict(self, texts: list[str]) -> list[str]:
        return ["block" if matches else "allow" for matches in self._matcher.find(texts)]
