"""What a search needs from a surrogate, a small model that imitates the victim."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

# (start, end, replacement)
Change = tuple[int, int, str]


@dataclass(frozen=True)
class Changes(Sequence[Change]):
    """Changes kept as columns, so that a model can score them without a loop."""

    starts: np.ndarray
    ends: np.ndarray
    replacements: Sequence[str]

    @classmethod
    def of(cls, changes: Sequence[Change]) -> "Changes":
        if isinstance(changes, Changes):
            return changes
        starts, ends, replacements = zip(*changes, strict=True) if changes else ((), (), ())
        return cls(np.array(starts, np.intp), np.array(ends, np.intp), replacements)

    def __len__(self) -> int:
        return len(self.replacements)

    def __iter__(self) -> Iterator[Change]:
        return zip(self.starts.tolist(), self.ends.tolist(), self.replacements, strict=True)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return Changes(self.starts[at], self.ends[at], self.replacements[at])
        return self.starts.item(at), self.ends.item(at), self.replacements[at]


class Surrogate(Protocol):
    """A weighted mean of several models."""

    classes: list[str]
    weights: Sequence[float]

    def logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        """(1 + changes, classes): the text as it is, then with each change made alone."""

    def member_logits(self, text: str, changes: Sequence[Change]) -> list[np.ndarray]:
        """The same, from each model."""

    def rough_logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        """The same, cheap enough for every candidate in the text."""


@runtime_checkable
class UsesSurrogate(Protocol):
    """A scorer whose surrogate a search may share."""

    surrogate: Surrogate
