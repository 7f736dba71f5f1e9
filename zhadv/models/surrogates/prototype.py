"""A trained prototype network, which embeds changed texts incrementally and without torch."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from zhadv.core.files import read_json, write_json
from zhadv.core.surrogate import Change
from zhadv.core.text import Unit
from zhadv.runtime.classifiers.vocabulary import Vocabulary

WIDTHS = (3, 4, 5)
FILTERS = 128
TAPS = max(WIDTHS)
# Bounds the memory of the table of projected tokens, at 7.7 kB each.
MAX_PROJECTED_TOKENS = 6_000
CHANGES_PER_CHUNK = 64


@dataclass
class PrototypeNetwork:
    """`kernel` is (dimensions, TAPS, filters), with zeros where a filter is narrower than TAPS."""

    unit: Unit
    classes: list[str]
    held_out_accuracy: float | None
    vocabulary: Vocabulary
    embeddings: np.ndarray
    kernel: np.ndarray
    bias: np.ndarray
    prototypes: np.ndarray

    def save(self, folder: Path) -> None:
        arrays = {k: v for k, v in asdict(self).items() if isinstance(v, np.ndarray)}
        plain = {k: v for k, v in asdict(self).items() if k not in arrays}
        save_file({k: np.ascontiguousarray(v) for k, v in arrays.items()}, folder / "weights")
        write_json(folder / "network.json", plain)

    @classmethod
    def load(cls, folder: Path) -> "PrototypeNetwork":
        plain = read_json(folder / "network.json")
        plain["vocabulary"] = Vocabulary(**plain["vocabulary"])
        return cls(**plain, **load_file(folder / "weights"))  # type: ignore[arg-type]

    def embed(
        self, units: Sequence[str], changes: Sequence[tuple[int, int, Sequence[str]]] = ()
    ) -> np.ndarray:
        """(1 + changes, filters): the text, then the text with each `units[start:end]` replaced.

        A change alters only the windows that touch it. The maximum over the others is a prefix
        maximum and a suffix maximum, so each change costs the same however long the text is.
        """
        reach = TAPS - 1
        table = self._table
        table.add([*units, *(token for change in changes for token in change[2])])
        row = table.rows
        padded = [0] * reach + [row[unit] for unit in units] + [0] * reach
        windows = table.window_sums(np.array([padded]))[0]
        # The zero rows stand for the all-padding window, which always takes part.
        zero = np.zeros_like(windows[:1])
        before = _running_maximum(np.concatenate([zero, windows]))
        after = _running_maximum(np.concatenate([zero, windows[::-1]]))[::-1]
        pooled = np.empty((1 + len(changes), windows.shape[1]), dtype=np.float32)
        pooled[0] = before[-1]
        by_size: dict[int, list[int]] = {}
        for index, change in enumerate(changes):
            by_size.setdefault(len(change[2]), []).append(index)
        for indices in by_size.values():
            for first in range(0, len(indices), CHANGES_PER_CHUNK):
                chunk = indices[first : first + CHANGES_PER_CHUNK]
                starts, ends, tokens = zip(*(changes[index] for index in chunk), strict=True)
                snippets = [
                    padded[start : start + reach]
                    + [row[token] for token in new]
                    + padded[end + reach : end + 2 * reach]
                    for start, end, new in zip(starts, ends, tokens, strict=True)
                ]
                touched = table.window_sums(np.array(snippets)).max(axis=1)
                untouched = np.maximum(before[np.array(starts)], after[np.array(ends) + reach])
                pooled[np.array(chunk) + 1] = np.maximum(touched, untouched)
        pooled += self.bias
        return np.maximum(pooled, 0, out=pooled)

    def leave_one_out(self, units: Sequence[str]) -> np.ndarray:
        return self.embed(units, [(position, position + 1, ()) for position in range(len(units))])

    def distances(self, embedded: np.ndarray) -> np.ndarray:
        """(texts, classes), Euclidean."""
        # In double precision, because the expansion subtracts nearly equal numbers.
        points, centres = embedded.astype(np.float64), self.prototypes.astype(np.float64)
        squared = (points**2).sum(1)[:, None] - 2 * points @ centres.T + (centres**2).sum(1)
        return np.sqrt(np.maximum(squared, 0))

    def logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        """As a surrogate, for a network over characters."""
        return -self.distances(self.embed(text, changes))

    @cached_property
    def _table(self) -> "_ProjectedTokens":
        return _ProjectedTokens(self)


def _running_maximum(rows: np.ndarray) -> np.ndarray:
    # Several times quicker than np.maximum.accumulate, which is not vectorised across columns.
    for previous, current in zip(rows, rows[1:], strict=False):  # noqa: RUF007
        np.maximum(previous, current, out=current)
    return rows


class _ProjectedTokens:
    """Each token seen lately, multiplied through the filters once. Row 0 pads."""

    def __init__(self, network: PrototypeNetwork) -> None:
        self._network = network
        self._reset(MAX_PROJECTED_TOKENS)

    def _reset(self, capacity: int) -> None:
        self.rows = {"": 0}
        self._values = np.zeros((capacity, *self._network.kernel.shape[1:]), dtype=np.float32)

    def add(self, tokens: Sequence[str]) -> None:
        new = [token for token in dict.fromkeys(tokens) if token not in self.rows]
        if not new:
            return
        if len(self.rows) + len(new) > len(self._values):
            new = list(dict.fromkeys(tokens))
            self._reset(max(MAX_PROJECTED_TOKENS, len(new) + 1))
        network = self._network
        bags = network.vocabulary.bags(new)
        vectors = np.einsum("tf,tfd->td", bags.weights, network.embeddings[bags.rows])
        first = len(self.rows)
        # Double precision makes a token's values the same whichever tokens it is projected with,
        # so that a row's edits never depend on the rows before it.
        projected = vectors.astype(np.float64) @ self._kernel
        self._values[first : first + len(new)] = projected.reshape(len(new), TAPS, -1)
        self.rows.update(zip(new, range(first, first + len(new)), strict=True))

    def window_sums(self, ids: np.ndarray) -> np.ndarray:
        """(sequences, windows, filters) for (sequences, length) rows of this table."""
        count = ids.shape[1] - TAPS + 1
        sums = self._values[ids[:, :count], 0]
        for tap in range(1, TAPS):
            sums += self._values[ids[:, tap : tap + count], tap]
        return sums

    @cached_property
    def _kernel(self) -> np.ndarray:
        kernel = self._network.kernel
        return kernel.reshape(len(kernel), -1).astype(np.float64)
