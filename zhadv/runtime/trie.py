"""A trie in arrays, so that thousands of walks take each step together."""

from collections.abc import Iterator

import numpy as np

from zhadv.runtime.arrays import find_keys, ranges

#: More than any symbol: a code point, a syllable's number, or a number that stands for an emoji.
SYMBOLS = 1 << 22
#: The hash table that rules most steps out has about this many cells for each edge.
CELLS_PER_EDGE = 16
#: For Fibonacci hashing: 2**64 over the golden ratio, as a signed number.
_MIXER = -0x61C8864680B583EB
_EMPTY, _SHARED = -2, -1


class Trie:
    """The words lie end to end in `symbols`, and have these `lengths`. Node 0 is the root.

    Example:
        trie = Trie(np.array([1, 2, 2]), np.array([2, 1]))
        [*trie.find(np.array([1, 2, 0]))]  # word 1 at (1, 2), then word 0 at (0, 2)
    """

    def __init__(self, symbols: np.ndarray, lengths: np.ndarray) -> None:
        first = np.cumsum(lengths) - lengths
        # Node i + 1 is where `edges[i]` leads. They come out sorted.
        edges, count, node = [np.zeros(0, np.int64)], 1, np.zeros(len(lengths), np.int64)
        longer = np.flatnonzero(lengths)
        for depth in range(lengths.max(initial=0)):
            keys = node[longer] * SYMBOLS + symbols[first[longer] + depth]
            keys, inverse = np.unique(keys, return_inverse=True)
            node[longer] = count + inverse
            edges.append(keys)
            count, longer = count + len(keys), longer[lengths[longer] > depth + 1]
        self._edges = np.concatenate(edges)
        self._bits = (CELLS_PER_EDGE * count).bit_length()
        cells = self._hashed(self._edges)
        # By hash: the index of the only edge there, or else `_SHARED`. Flags alone fit a CPU cache.
        self._edge_at = np.full(1 << self._bits, _EMPTY, np.int32)
        self._edge_at[cells] = np.arange(len(cells))
        self._edge_at[cells[self._edge_at[cells] != np.arange(len(cells))]] = _SHARED
        self._is_used = self._edge_at != _EMPTY
        self._by_node = np.argsort(node, kind="stable")
        self._word_count = np.bincount(node, minlength=count)
        self._first_word = np.cumsum(self._word_count) - self._word_count
        #: For each node, whether some word ends there, and whether one goes on.
        self.is_word = self._word_count > 0
        self.is_inner = np.bincount(self._edges // SYMBOLS, minlength=count) > 0

    def step(self, node: np.ndarray | int, symbol: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the walks that can go on by their symbol, and the nodes they reach."""
        keys = node * SYMBOLS + symbol.astype(np.int64, copy=False)
        cells = self._hashed(keys)
        at = np.flatnonzero(self._is_used.take(cells))
        keys, edge = keys[at], self._edge_at.take(cells[at]).astype(np.int64)
        shared = np.flatnonzero(edge == _SHARED)
        edge[shared] = find_keys(self._edges, keys[shared])
        is_edge = self._edges[edge] == keys
        return at[is_edge], edge[is_edge] + 1

    def words_at(self, node: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word that ends at one of the nodes: its index into `node`, and its own index."""
        walk, index, _ = ranges(self._first_word[node], self._word_count[node])
        return walk, self._by_node[index]

    def find(self, symbols: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The word, start and end of every occurrence. No word may hold the last symbol."""
        start, node = self.step(0, symbols)
        length = 1
        while len(start):
            walk, word = self.words_at(node)
            yield word, start[walk], start[walk] + length
            at, node = self.step(node, symbols[start + length])
            start, length = start[at], length + 1

    def _hashed(self, keys: np.ndarray) -> np.ndarray:
        return ((keys * _MIXER).view(np.uint64) >> np.uint64(64 - self._bits)).view(np.int64)
