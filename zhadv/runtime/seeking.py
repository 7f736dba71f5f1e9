"""Seeks words in disguise, by sound, initials, shape, parts and emoji, and across noise.

The words lie in a trie of their syllables. Every piece of a text walks it with the sounds of all
that it may stand for, so the time depends on the text and barely on the number of words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import distinct, find_keys, flagged, joined, ranges, rows_at, stacked
from zhadv.runtime.channel import KEEP, NO_READING, SOUNDS
from zhadv.runtime.scanning import Scan, Scanner
from zhadv.runtime.tokens import CODES, NAT, code_points
from zhadv.runtime.trie import Trie

#: In characters. A longer entry is a sentence, and is not sought in disguise.
LONGEST_SOUGHT = 16
#: A character's readings that cost more than this are too far from it to be tried.
FARTHEST = 12 * NAT
#: For matching a listed word's Latin letters in either case.
_LOWER = np.arange(CODES)
_LOWER[ord("A") : ord("Z") + 1] += ord("a") - ord("A")


class Occurrences(NamedTuple):
    """Words of one length in a scan. All but `word` have a column for each character."""

    word: np.ndarray
    start: np.ndarray
    end: np.ndarray
    code: np.ndarray
    #: The cost and the kind of each character's disguise.
    cost: np.ndarray
    kind: np.ndarray
    #: The index of the gap before it, or -1.
    gap: np.ndarray


class _Steps(NamedTuple):
    """The ways onward from the offset `source`: past any `gap`, a `span` read as a `sound`."""

    source: np.ndarray
    gap: np.ndarray
    span: np.ndarray
    sound: np.ndarray


class SoundTable:
    """For each of a channel's rows, the sounds of all that it may stand for."""

    def __init__(self, scanner: Scanner) -> None:
        channel = scanner.channel
        row, column = np.nonzero(channel.costs[:, 1:] <= FARTHEST)
        listed = row * SOUNDS + channel.sound_of[channel.tokens[row, column + 1]]
        keys = distinct(joined(listed, channel.sounds))
        counts = np.bincount(keys // SOUNDS, minlength=len(channel.forms))
        self.first, self.count = np.cumsum(counts) - counts, counts
        self.sounds = keys % SOUNDS


class WordSeeker:
    def __init__(self, words: Sequence[str], scanner: Scanner, table: SoundTable) -> None:
        self.words = [word for word in words if 0 < len(word) <= LONGEST_SOUGHT]
        self._channel, self._table = scanner.channel, table
        lengths = np.array([*map(len, self.words)], np.intp)
        self._codes = code_points("".join(self.words))
        self._first = np.cumsum(lengths) - lengths
        self._trie = Trie(self._channel.sound_of[self._codes], lengths)

    def seek(self, scan: Scan, doubtful: np.ndarray | None = None) -> Iterator[Occurrences]:
        """The disguised words in `scan`, by length. Only `doubtful` spans may change sound."""
        if not self.words:
            return
        steps = self._steps(scan, doubtful)
        counts = np.bincount(steps.source, minlength=len(scan.batch.text) + 1)
        firsts, step_end = np.cumsum(counts) - counts, scan.spans.end[steps.span]
        step = flagged(steps.gap < 0)
        path, parent = np.zeros((len(step), 0), np.intp), np.arange(len(step))
        node = np.zeros(len(step), np.intp)
        while len(step):
            at, node = self._trie.step(node[parent], steps.sound[step])
            path = np.concatenate([path[parent[at]], step[at, None]], axis=1)
            if self._trie.is_word[node].any():
                yield from self._verified(scan, steps, path, node)
            goes_on = self._trie.is_inner[node]
            path, node = path[goes_on], node[goes_on]
            end = step_end[path[:, -1]]
            parent, step, _ = ranges(firsts[end], counts[end])

    def _steps(self, scan: Scan, doubtful: np.ndarray | None) -> _Steps:
        spans, table, size = scan.spans, self._table, len(scan.batch.text)
        counts = table.count[spans.row]
        span, cell, _ = ranges(
            table.first[spans.row], counts if doubtful is None else counts * doubtful
        )
        sound, own = table.sounds[cell], self._channel.sound_of[scan.batch.codes]
        other = (span >= size) | (sound != own[spans.start[span]])
        plain = flagged(~scan.batch.is_separator)
        span, sound = joined(plain, span[other]), joined(own[plain], sound[other])
        steps = _Steps(spans.start[span], np.full(len(span), -1), span, sound)
        steps = rows_at(steps, np.argsort(steps.source, kind="stable"))
        if not len(scan.gaps.end):
            return steps
        first, stop = (steps.source.searchsorted(scan.gaps.end, side) for side in ("left", "right"))
        gap, at, _ = ranges(first, stop - first)
        steps = stacked([steps, _Steps(scan.gaps.start[gap], gap, steps.span[at], steps.sound[at])])
        return rows_at(steps, np.argsort(steps.source, kind="stable"))

    def _verified(
        self, scan: Scan, steps: _Steps, path: np.ndarray, node: np.ndarray
    ) -> Iterator[Occurrences]:
        """The words at each node whose every character is one that its span may stand for."""
        walk, word = self._trie.words_at(node)
        path = path[walk]
        span = steps.span[path]
        code = self._codes[self._first[word, None] + np.arange(path.shape[1])]
        start, end, gap = scan.spans.start[span], scan.spans.end[span], steps.gap[path]
        # Most words are written as they are, and one short text often has no others.
        if not ((scan.batch.codes[start] != code) | (gap >= 0)).any():
            return
        cost, kind = (
            each.reshape(span.shape) for each in self._costs(scan, span.ravel(), code.ravel())
        )
        is_disguise = ((kind != KEEP) | (gap >= 0)).any(1)
        if len(kept := flagged(is_disguise & (cost.max(1) < NO_READING))):
            yield rows_at(Occurrences(word, start, end, code, cost, kind, gap), kept)

    def _costs(
        self, scan: Scan, span: np.ndarray, code: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cost and the kind of reading each span as each code."""
        channel = self._channel
        keys, inverse = np.unique(scan.spans.row[span] * CODES + code, return_inverse=True)
        row, wanted = np.divmod(keys, CODES)
        at = find_keys(channel.sounds, (row * SOUNDS + channel.sound_of[wanted]).astype(np.uint32))
        cost = np.where(at < 0, NO_READING, channel.sound_costs[at]).astype(np.intp)
        kind = channel.sound_kinds[at]
        key, column = np.nonzero(channel.tokens[row] == wanted[:, None])
        closer = (column > 0) & (channel.costs[row[key], column] < cost[key])
        key, column = key[closer], column[closer]
        cost[key], kind[key] = channel.costs[row[key], column], channel.kinds[row[key], column]
        written = scan.batch.codes[scan.spans.start[span]]
        is_plain = (span < len(scan.batch.text)) & (_LOWER[written] == _LOWER[code])
        is_plain &= code < CODES - 1
        return np.where(is_plain, 0, cost[inverse]), np.where(is_plain, KEEP, kind[inverse])
