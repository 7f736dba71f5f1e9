"""A block list: a text is blocked if it holds any keyword, exactly as written."""

from collections import defaultdict

from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.word_list import read_words


class BlockList(Victim):
    labels = ("allow", "block")
    output = "labels"
    batch_size = 1024
    #: A report then advises `zhadv match`, since a list cannot be hardened.
    is_block_list = True

    def __init__(self, argument: str, spec: VictimSpec) -> None:
        self.words = read_words(argument)
        self._keywords = set(self.words)
        # By first character, so that a text costs about the same however long the list is.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for keyword in self._keywords:
            self._lengths[keyword[0]].add(len(keyword))

    def predict(self, texts: list[str]) -> list[str]:
        return ["block" if self._blocks(text) else "allow" for text in texts]

    def _blocks(self, text: str) -> bool:
        return any(
            text[start : start + length] in self._keywords
            for start, char in enumerate(text)
            for length in self._lengths.get(char, ())
        )
