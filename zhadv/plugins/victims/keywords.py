"""A block list: a text is blocked if it holds any keyword, exactly as written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.data.word_list import read_words


class ExactWords:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = set(words)
        # By first character, so that a text costs about the same however long the list is.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for word in self._words:
            self._lengths[word[0]].add(len(word))

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        """The start and the word of every occurrence."""
        for start, char in enumerate(text):
            for length in self._lengths.get(char, ()):
                if len(word := text[start : start + length]) == length and word in self._words:
                    yield start, word


class BlockList(Victim):
    labels = ("allow", "block")
    output = "labels"
    batch_size = 1024
    #: An audit then needs no labels, and its report advises `zhadv match` in place of training.
    is_block_list = True

    def __init__(self, argument: str, spec: VictimSpec) -> None:
        self.words = read_words(argument)
        self._exact = ExactWords(self.words)

    def predict(self, texts: list[str]) -> list[str]:
        return ["block" if any(self._exact.find(text)) else "allow" for text in texts]
