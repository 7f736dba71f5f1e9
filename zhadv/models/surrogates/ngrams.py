"""Linear surrogates over character n-grams and over words.

A logit is a sum of term weights over the root of a sum of squared IDFs. Both sums are local, so a
change is scored from the few characters around it.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from zhadv.core.files import read_json, write_json
from zhadv.core.rows import Corpus
from zhadv.core.surrogate import Change, Changes
from zhadv.core.text import LONGEST_WORD, segment
from zhadv.models.many_classes import fit_each_class, too_many_classes
from zhadv.models.surrogates.ensemble import class_examples
from zhadv.models.surrogates.rough_fit import fit_roughly
from zhadv.runtime.arrays import find_keys

SEPARATOR = "\0"
MAX_WEIGHTS = 10_000_000
INVERSE_PENALTY = 4
# Sums of terms x classes are taken for a few classes at a time, to bound their memory.
SUMS_AT_ONCE = 4_000_000
# Few enough that memory levels off in a long run.
CACHED_REPLACEMENTS = 100_000
# A search seeks out the largest weights, and a rare term's is mostly chance that the victim does
# not share. A term seen in this many texts keeps half of its weight.
HALF_TRUSTED_AT = 10
# The filter of known terms has two to this power flags: few enough for the processor's cache.
FILTER_BITS = 19
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # the usual multiplier for hashing
_KEY_BITS = np.uint64(21)  # enough for any code point
# Stands for the ends of a text. It is no code point, so no pair with it is known.
_EDGE = np.uint64(0x1FFFFF)


def _code_points(text: str) -> np.ndarray:
    """With ASCII letters in lower case, as most victims read them."""
    lowered = text.encode().lower().decode()
    return np.frombuffer(lowered.encode("utf-32-le"), dtype=np.uint32).astype(np.uint64)


def _hashes(keys: np.ndarray) -> np.ndarray:
    return (keys * _GOLDEN_RATIO >> np.uint64(64 - FILTER_BITS)).view(np.int64)


class LinearSurrogate(ABC):
    def __init__(
        self, classes: list[str], keys: np.ndarray, weights: np.ndarray, bias: np.ndarray
    ) -> None:
        """`keys` are the sorted terms. `weights` has a column a class, then the squared IDF.

        Its last row holds zeros, and serves every unknown term.
        """
        self.classes = classes
        self._keys = keys
        self._weights = weights
        self._bias = bias

    @staticmethod
    @abstractmethod
    def terms(text: str) -> tuple[np.ndarray, np.ndarray]:
        """Each term's offset, ascending, and its 64-bit key, which is 0 at a SEPARATOR."""

    @abstractmethod
    def _totals(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        """The sums of the terms' weights: for `text`, and then with each change made alone."""

    def logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        # numpy is several times quicker along the long axis, so that one goes last in memory.
        totals = np.ascontiguousarray(self._totals(text, changes).T)
        return (totals[:-1] / np.sqrt(np.maximum(totals[-1], 1)) + self._bias[:, None]).T

    def _weights_of(self, keys: np.ndarray) -> np.ndarray:
        return self._weights.take(self._rows_of(keys), axis=0)

    def _rows_of(self, keys: np.ndarray) -> np.ndarray:
        """Most pairs that an edit makes are unknown, and a Bloom filter spares their search."""
        rows, likely = np.full(len(keys), -1), self._filter.take(_hashes(keys)).nonzero()[0]
        rows[likely] = find_keys(self._keys, keys.take(likely))
        return rows

    @cached_property
    def _filter(self) -> np.ndarray:
        flags = np.zeros(1 << FILTER_BITS, dtype=bool)
        flags[_hashes(self._keys)] = True
        return flags

    def _sums(self, texts: Sequence[str]) -> np.ndarray:
        owners, keys = self._owned_terms(texts)
        rows, firsts = self._rows_of(keys), owners.searchsorted(np.arange(len(texts)))
        sums = np.empty((len(texts), self._weights.shape[1]))
        step = max(1, SUMS_AT_ONCE // len(rows))
        for first in range(0, sums.shape[1], step):
            weights = self._weights[rows, first : first + step].astype(np.float64)
            sums[:, first : first + step] = np.add.reduceat(weights, firsts)
        return sums

    @classmethod
    def _owned_terms(cls, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each term of all the texts, the index of its text and its key."""
        offsets, keys = cls.terms(SEPARATOR.join(texts) + SEPARATOR)
        lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
        return np.repeat(np.arange(len(texts)), lengths + 1)[offsets], keys

    @classmethod
    def fit(cls, corpus: Corpus) -> Self:
        from scipy.sparse import csr_array

        texts, targets, classes = class_examples(corpus, seed=0)
        owners, found = cls._owned_terms(texts)
        keys, columns, counts = np.unique(found, return_inverse=True, return_counts=True)
        counts[keys == 0] = 0
        most = min((counts > 1).sum(), MAX_WEIGHTS // len(classes))
        kept = np.zeros(len(keys), dtype=bool)
        kept[np.argsort(-counts, kind="stable")[: max(most, 1)]] = True
        known = kept[columns] & (found > 0)
        keys, cells = keys[kept], (owners[known], (kept.cumsum() - 1)[columns[known]])
        matrix = csr_array((np.ones(known.sum(), np.float32), cells), (len(texts), len(keys)))
        seen_in = np.bincount(matrix.indices, minlength=len(keys))
        idf = np.log((1 + len(texts)) / (1 + seen_in)) + 1
        norms = np.sqrt(np.maximum(matrix @ idf**2, 1))
        matrix.data *= idf[matrix.indices] / norms.repeat(np.diff(matrix.indptr))
        if too_many_classes(matrix, len(classes)):
            members = (targets == index for index in range(len(classes)))
            sparse, bias = fit_each_class(matrix, members, len(classes), INVERSE_PENALTY)
            weights = sparse.toarray()
        else:
            # Two classes have a column each, which would halve the penalty on their difference.
            penalty = (1 + (len(classes) == 2)) / INVERSE_PENALTY
            weights, bias = fit_roughly(matrix, targets, len(classes), penalty)
        trust = seen_in / (seen_in + HALF_TRUSTED_AT)
        table = np.column_stack([weights * (idf * trust)[:, None], idf**2]).astype(np.float32)
        return cls(classes, keys, np.pad(table, ((0, 1), (0, 0))), bias)

    def save(self, folder: Path) -> None:
        arrays = {"keys": self._keys, "weights": self._weights, "bias": self._bias}
        save_file({k: np.ascontiguousarray(v) for k, v in arrays.items()}, folder / "weights")
        write_json(folder / "classes.json", self.classes)

    @classmethod
    def load(cls, folder: Path) -> Self:
        classes = read_json(folder / "classes.json")
        return cls(classes, **load_file(folder / "weights"))


class CharacterSurrogate(LinearSurrogate):
    """Characters and pairs of characters.

    A change takes away the terms of its span, and adds the replacement's own terms and the two
    pairs that join it to the text. The replacement's own terms are the same in every text.
    """

    @staticmethod
    def terms(text: str) -> tuple[np.ndarray, np.ndarray]:
        codes = _code_points(text)
        first, second = codes[:-1], codes[1:]
        keys = np.zeros(2 * len(codes) - 1, np.uint64)
        keys[::2], keys[1::2] = codes, (first << _KEY_BITS | second) * ((first > 0) & (second > 0))
        return np.arange(len(keys)) // 2, keys

    def _totals(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        changes = Changes.of(changes)
        padded = f"{SEPARATOR}{text}{SEPARATOR}"
        codes = _edge_codes(padded)
        # After the first term, term 2i is the pair across gap i, and term 2i + 1 is character i.
        running = self._weights_of(self.terms(padded)[1]).cumsum(axis=0, dtype=np.float64)
        own, first, last = self._replacements.look_up(changes.replacements)
        left, right = codes.take(changes.starts), codes.take(changes.ends + 1)
        totals = np.zeros((1 + len(changes), running.shape[1]))
        changed = totals[1:]
        changed += running.take(2 * changes.starts, axis=0)
        changed -= running.take(2 * changes.ends + 1, axis=0)
        # A deletion has no first character, and joins its neighbours.
        own += self._weights_of(left << _KEY_BITS | np.where(first, first, right))
        own += self._weights_of(last << _KEY_BITS | right)
        changed += own
        return totals + running[-1]

    @cached_property
    def _replacements(self) -> "_Replacements":
        return _Replacements(self._sums, self._weights.shape[1])


def _edge_codes(text: str) -> np.ndarray:
    codes = _code_points(text)
    return np.where(codes, codes, _EDGE)


class _Replacements:
    """Remembers each replacement's sums, and its first and last characters."""

    def __init__(self, sums: Callable[[Sequence[str]], np.ndarray], width: int) -> None:
        self._sums, self._width = sums, width
        self._reset(0)

    def look_up(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if len(self._rows) + len(texts) > len(self._table):
            self._reset(2 * len(texts))
        known = len(self._rows)
        rows = np.fromiter(map(self._rows.__getitem__, texts), np.intp, len(texts))
        if new := [*islice(reversed(self._rows), len(self._rows) - known)][::-1]:
            added = slice(known, len(self._rows))
            self._table[added] = self._sums(new)
            ends = "".join([text[0] + text[-1] if text else 2 * SEPARATOR for text in new])
            self._ends[:, added] = _edge_codes(ends).reshape(-1, 2).T
            if "" in new:
                self._ends[0, self._rows[""]] = 0
        first, last = self._ends.take(rows, axis=1)
        return self._table.take(rows, axis=0), first, last

    def _reset(self, least: int) -> None:
        capacity = max(least, min(CACHED_REPLACEMENTS, SUMS_AT_ONCE // self._width))
        self._rows: dict[str, int] = defaultdict(count().__next__)
        self._table = np.empty((capacity, self._width), np.float32)
        self._ends = np.empty((2, capacity), np.uint64)


class WordSurrogate(LinearSurrogate):
    """Words, cut afresh around each change as a word model would cut them."""

    @staticmethod
    def terms(text: str) -> tuple[np.ndarray, np.ndarray]:
        codes, words = _code_points(text), segment(text)
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        offsets = lengths.cumsum() - lengths
        # A polynomial hash of each word, wrapping at 64 bits.
        places = (np.arange(len(codes)) - offsets.repeat(lengths)).astype(np.uint64)
        return offsets, np.add.reduceat(codes * _GOLDEN_RATIO**places, offsets)

    def _totals(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        snippets = [text]
        # Many changes share a span, so each span's old text is read once.
        spans: dict[tuple[int, int], tuple[int, str, str]] = {}
        old, new = [0], [0]
        for start, end, replacement in changes:
            if (span := spans.get((start, end))) is None:
                left = text[max(start - LONGEST_WORD, 0) : start]
                right = text[end : end + LONGEST_WORD]
                span = spans[start, end] = (len(snippets), left, right)
                snippets.append(left + text[start:end] + right)
            old.append(span[0])
            new.append(len(snippets))
            snippets.append(span[1] + replacement + span[2])
        sums = self._sums(snippets)
        return sums[0] + sums.take(new, axis=0) - sums.take(old, axis=0)
