"""A block list: a text is blocked if it holds any keyword, exactly as written."""

from collections import defaultdict
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.text_file import TextFile


class BlockList(Victim):
    labels = ("allow", "block")
    output = "labels"
    batch_size = 1024

    def __init__(self, argument: str, spec: VictimSpec) -> None:
        # Published lists often give a category or a weight after a tab.
        cells = (line.strip().partition("\t")[0] for line in TextFile(Path(argument)).lines())
        self._keywords = set(filter(None, map(str.strip, cells)))
        if not self._keywords:
            raise ZhadvError(f"{argument} holds no keywords. Write one on each line.")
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
