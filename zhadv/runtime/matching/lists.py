"""A list of words or phrases, as tries of how they are written and of their plain forms."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from zhadv.core.errors import ZhadvError
from zhadv.runtime.arrays import stacked
from zhadv.runtime.batch import Batch
from zhadv.runtime.matching.steps import NOTHING, inside_latin
from zhadv.runtime.scanning import Scanner
from zhadv.runtime.tokens import CODES
from zhadv.runtime.trie import Trie

#: Numbers from here on are no code points, and stand for emoji.
FIRST_EMOJI = 0x110000
#: In characters. A text that repeats a word's start costs its length times the word's.
MAX_WORD_LENGTH = 500


class Found(NamedTuple):
    """Occurrences of a list's words. Offsets are into a batch's `written` text."""

    word: np.ndarray
    start: np.ndarray
    end: np.ndarray


NONE_FOUND = Found(*np.zeros((3, 0), np.intp))


def plain_symbols(batch: Batch, plain: np.ndarray) -> np.ndarray:
    """The folded text, with each code in its `plain` form."""
    symbols = _code_points(batch.text)
    symbols = np.where(symbols < CODES, plain[batch.codes], symbols)
    for at, key in batch.emoji.items():
        symbols[at] = FIRST_EMOJI + zlib.crc32(key.encode()) % (NOTHING - FIRST_EMOJI)
    symbols[batch.is_separator] = NOTHING
    return symbols


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.intp)


class WordList:
    """`plain` has the simplified or lower-case form of each code."""

    def __init__(self, words: Sequence[str], scanner: Scanner, plain: np.ndarray) -> None:
        if len(longest := max(words, key=len, default="")) > MAX_WORD_LENGTH:
            raise ZhadvError(
                f"The entry that starts with {longest[:20]!r} has {len(longest):,} characters, and "
                f"the limit is {MAX_WORD_LENGTH:,}. Write one word or phrase per line."
            )
        batch = scanner.batch(words)
        self._exact = Trie(_code_points("".join(words)), np.array([*map(len, words)], np.intp))
        #: The words' plain symbols, end to end, and how many each word has.
        self.symbols = plain_symbols(batch, plain)[~batch.is_separator]
        self.lengths = np.bincount(batch.owner[~batch.is_separator], minlength=len(words))
        self.trie = Trie(self.symbols, self.lengths)

    def exact(self, batch: Batch) -> Found:
        """Every occurrence of a word as it is listed, even inside a longer Latin word."""
        symbols = _code_points(batch.written)
        symbols[batch.written_at[np.flatnonzero(batch.is_separator)]] = NOTHING
        return stacked([NONE_FOUND, *(Found(*some) for some in self._exact.find(symbols))])

    def plain(self, batch: Batch, symbols: np.ndarray) -> Found:
        """Those in any script, case or width, and with any invisible marks."""
        found, is_inside = [NONE_FOUND], inside_latin(batch.tokens)
        for word, start, end in self.trie.find(symbols):
            kept = ~(is_inside[start] | is_inside[end])
            found.append(Found(word[kept], *written_spans(batch, start[kept], end[kept])))
        return stacked(found)


def written_spans(batch: Batch, start: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, ...]:
    """Spans of the folded text, as spans of the written one. ⑩ is never cut between 1 and 0."""
    return batch.written_at[start], np.maximum(batch.written_at[end], batch.written_at[end - 1] + 1)
