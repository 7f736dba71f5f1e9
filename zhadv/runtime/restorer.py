"""Undoes disguises: the likeliest clean text, given what is written."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from zhadv.core.chunks import by_characters
from zhadv.core.edits import Edit, apply_edits
from zhadv.core.files import PathLike
from zhadv.core.patterns import UserPattern
from zhadv.core.protected import protected_spans
from zhadv.core.text import Span
from zhadv.runtime.arrays import as_columns, covered, flagged, rows_at, span_sums
from zhadv.runtime.batch import Batch
from zhadv.runtime.channel import KEEP, Channel
from zhadv.runtime.decoding import Arcs, best_path
from zhadv.runtime.folding import CharacterFolder
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.latin import LatinWords
from zhadv.runtime.lattice import LatticeBuilder
from zhadv.runtime.noise import BRACKETS
from zhadv.runtime.safety import IS_FIXED, harmless_channel
from zhadv.runtime.scanning import Scanner
from zhadv.runtime.storage import WordLists, load_parts, save_parts
from zhadv.runtime.word_index import WordIndex

#: Characters in a batch: enough to spread numpy's overhead, in little memory.
DECODED_AT_ONCE = 16_000
#: When a bracket is dropped, so is its partner within this many characters.
LONGEST_BRACKETED = 5
_OPENING = {closing: opening for opening, closing in BRACKETS.items()}

#: An `Edit` as a plain tuple, since making edits is much of the time on disguised text.
EditTuple = tuple[int, int, str, str]


class StoredRestorer:
    """Applies a restorer that has been learnt. Threads may share one, and it pickles.

    Example:
        restorer = StoredRestorer.load("restorer")
        restorer("我十分taoyan")  # "我十分讨厌"
    """

    def __init__(self, channel: Channel, model: LanguageModel, lists: WordLists) -> None:
        #: Nats taken off the cost of every disguise, even in text that shows no sign of any.
        #: Above 0 it changes more clean text, which only a model trained behind it can afford.
        self.restore_bias = 0.0
        self._channel, self._model, self._lists = channel, model, lists
        self._scanner = Scanner(
            harmless_channel(channel),
            model,
            CharacterFolder(lists.alike),
            LatinWords(lists.latin, lists.english),
        )
        self._builder = LatticeBuilder(self._scanner, lists.listed, lists.vocabulary)
        self._plain = WordIndex([*lists.listed, *lists.rare])
        self._patterns = [*map(UserPattern, lists.protect)]
        #: A second pass, which may change the decoder's best path.
        self._reread: Callable[[Batch, Arcs], Arcs] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"restore_bias": self.restore_bias, "_reread": self._reread}
        return type(self), (self._channel, self._model, self._lists), state

    def __call__(self, text: str) -> str:
        return apply_edits(text, self.restore([text])[0])

    def restore(self, texts: Sequence[str]) -> list[list[Edit]]:
        """For each text, the sorted edits that undo its disguises. Many at once are far quicker."""
        if isinstance(texts, str):
            raise TypeError("restore takes a list of texts. For one text, call the restorer.")
        return [
            edits
            for chunk in by_characters(texts, DECODED_AT_ONCE)
            for edits in self._decode(chunk)
        ]

    def save(self, folder: PathLike) -> None:
        """Write a JSON file and a safetensors file into `folder`, for `load`."""
        save_parts(Path(folder), (self._channel, self._model, self._lists), self.restore_bias)

    @classmethod
    def load(cls, folder: PathLike) -> Self:
        """The restorer that `save` wrote into `folder`."""
        parts, restore_bias = load_parts(Path(folder))
        restorer = cls(*parts)
        restorer.restore_bias = restore_bias
        return restorer

    def _decode(self, texts: list[str]) -> list[list[Edit]]:
        batch = self._scanner.batch(texts)
        locked = as_columns(self._locked_spans(batch.written, batch), 2)
        # A word or an account name is also left alone if it is plain once it is folded.
        folded = self._locked_spans(batch.text) if batch.folds else []
        scan = self._scanner.scan(batch, [*batch.folded_at[locked].T.tolist(), *folded])
        arcs = self._builder.build(scan, self.restore_bias)
        steps, ends = batch.offsets - batch.first, batch.offsets == batch.stop - 1
        path = best_path(arcs, steps, ends, self._model)
        if self._reread:
            path = self._reread(batch, path)
        changes: list[EditTuple] = [edit for edit in scan.edits if not scan.locked[edit.start]]
        changes += self._changes(batch, path)
        if not (changes or batch.folds):
            return [[] for _ in texts]
        return _in_texts(batch, changes, covered(len(batch.written), *locked))

    def _locked_spans(self, text: str, batch: Batch | None = None) -> list[Span]:
        spans = [*protected_spans(text), *self._plain.find(text)]
        if batch and self._patterns:
            # Each text by itself, since a pattern may have anchors.
            for own, at in zip(batch.texts, batch.written_stops.tolist(), strict=False):
                spans += [(at + a, at + b) for p in self._patterns for a, b in p.spans(own)]
        return spans

    def _changes(self, batch: Batch, path: Arcs) -> Iterator[EditTuple]:
        """Neighbours with the same kind of disguise make one edit."""
        changed = rows_at(path, path.kind != KEEP)
        new = changed.token.astype("<u2").tobytes().decode("utf-16-le")
        apart = (changed.start[1:] > changed.end[:-1]) | (changed.kind[1:] != changed.kind[:-1])
        bounds = [0, *(flagged(apart) + 1).tolist(), len(new)] if new else []
        starts, ends, kinds = changed.start.tolist(), changed.end.tolist(), changed.kind.tolist()
        for a, b in pairwise(bounds):
            yield starts[a], ends[b - 1], new[a:b], self._channel.kind_names[kinds[a]]
        gaps = flagged(path.end[:-1] < path.start[1:])
        for start, end in zip(path.end[gaps].tolist(), path.start[gaps + 1].tolist(), strict=True):
            yield start, end, "", "noise"
            yield from ((at, at + 1, "", "noise") for at in _partners(batch, start, end))


def _partners(batch: Batch, start: int, end: int) -> Iterator[int]:
    """The offsets of the brackets that pair with those in `text[start:end]`."""
    text = batch.text
    for bracket in text[start:end]:
        at = -1
        if bracket in BRACKETS:
            at = text.find(BRACKETS[bracket], end, min(end + LONGEST_BRACKETED, batch.stop[start]))
        elif bracket in _OPENING:
            first = max(start - LONGEST_BRACKETED, batch.first[start])
            at = text.rfind(_OPENING[bracket], first, start)
        if at >= 0 and not (IS_FIXED[batch.codes[at - 1]] and IS_FIXED[batch.codes[at + 1]]):
            yield at


def _in_texts(batch: Batch, changes: list[EditTuple], locked: np.ndarray) -> list[list[Edit]]:
    """The `changes` to the folded text, and the folds, as edits to each text as it was written."""
    folds = [fold for fold in batch.folds if fold.strategy]
    spans = batch.written_at[as_columns([change[:2] for change in changes], 2)]
    start, end = np.hstack([spans, as_columns([fold[:2] for fold in folds], 2)])
    changes = [*changes, *folds]
    # Of two that overlap, the longer wins: ｘｉ becomes 喜, and not xi.
    order = np.lexsort((-end, start))
    order = order[span_sums(locked, start, end)[order] == 0]
    found: list[list[Edit]] = [[] for _ in batch.texts]
    for index, owner, first, stop in zip(
        order.tolist(), *batch.in_texts(start[order], end[order]), strict=True
    ):
        edits = found[owner]
        is_new = changes[index][2] != batch.texts[owner][first:stop]
        if is_new and first < stop and (not edits or first >= edits[-1].end):
            edits.append(Edit(first, stop, *changes[index][2:]))
    return found
