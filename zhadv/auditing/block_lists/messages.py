"""What a file of caught messages adds: each word's real contexts, and whole messages to rewrite."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from zhadv.auditing.block_lists.results import MessageCounts
from zhadv.core.edits import Edit, apply_edits
from zhadv.data.dataset import Dataset
from zhadv.plugins.victims.keywords import ExactWords

#: The text before a word, and the text after it.
Context = tuple[str, str]

CONTEXTS_PER_WORD = 5
#: In characters, on each side.
CONTEXT_LENGTH = 20
SAMPLED_MESSAGES = 500
#: A disguise of one word can leave another whole, so a message is rewritten up to this many times.
REWRITES = 3


class Messages:
    """Reads the rows once, and keeps a bounded part of them."""

    def __init__(self, dataset: Dataset, words: Iterable[str], seed: int) -> None:
        self.name, self.rows, self.with_words = dataset.name, 0, 0
        #: For each word, how many messages hold it.
        self.counts: Counter[str] = Counter()
        self.contexts: dict[str, list[Context]] = defaultdict(list)
        self._exact, rng = ExactWords(words), random.Random(seed)
        self._sample = heapq.nsmallest(
            SAMPLED_MESSAGES, self._read(dataset), key=lambda _: rng.random()
        )

    def described(self) -> MessageCounts:
        return {"file": self.name, "rows": self.rows, "with_words": self.with_words}

    def sample(self, tested: Iterable[str]) -> list[str]:
        """The sampled messages whose listed words are all among the `tested`."""
        known = set(tested)
        return [t for t in self._sample if known.issuperset(w for _, w in self._exact.find(t))]

    def rewritten(self, text: str, forms: Mapping[str, Sequence[str]], rng: random.Random) -> str:
        """`text`, with one of its `forms` in the place of each listed word that has any."""
        for _ in range(REWRITES):
            edits, done = [], 0
            for start, word in sorted(self._exact.find(text), key=lambda f: (f[0], -len(f[1]))):
                if start >= done and forms.get(word):
                    done = start + len(word)
                    edits.append(Edit(start, done, rng.choice(forms[word]), ""))
            if not edits:
                break
            text = apply_edits(text, edits)
        return text

    def _read(self, dataset: Dataset) -> Iterator[str]:
        for _, text, _ in dataset.rows():
            self.rows += 1
            starts = {word: start for start, word in self._exact.find(text)}
            self.counts.update(starts.keys())
            for word, start in starts.items():
                if len(known := self.contexts[word]) < CONTEXTS_PER_WORD:
                    context = self._context(text, start, start + len(word))
                    known += [context] if context not in known else []
            if starts:
                self.with_words += 1
                yield text

    def _context(self, text: str, start: int, end: int) -> Context:
        """It stops short of any other listed word, which would be caught in this one's place."""
        before = text[max(start - CONTEXT_LENGTH, 0) : start]
        after = text[end : end + CONTEXT_LENGTH]
        first = max((at + len(word) for at, word in self._exact.find(before)), default=0)
        stop = min((at for at, _ in self._exact.find(after)), default=len(after))
        return before[first:], after[:stop]
