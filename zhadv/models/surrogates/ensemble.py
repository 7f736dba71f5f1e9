"""Stand-ins for the victim, which score many small changes to a text without rereading it."""

from collections.abc import Sequence
from functools import reduce
from typing import Protocol

import numpy as np

from zhadv.core.rows import Corpus, label_names
from zhadv.core.surrogate import Change

# The class of multi-label rows that have no label.
NO_LABEL = ""
# More text than this teaches a stand-in little more, and makes the first run slow.
MAX_TRAINING_CHARACTERS = 5_000_000


def class_examples(corpus: Corpus, seed: int) -> tuple[list[str], np.ndarray, list[str]]:
    """Texts, their class indices, and the classes. A text with two labels appears twice."""
    by_class: dict[str, list[str]] = {}
    for text, label in zip(corpus.texts, corpus.labels, strict=True):
        for name in label_names(label) or (NO_LABEL,):
            by_class.setdefault(name, []).append(text)
    classes = sorted(by_class)
    share = MAX_TRAINING_CHARACTERS / max(sum(map(len, corpus.texts)), MAX_TRAINING_CHARACTERS)
    rng = np.random.default_rng(seed)
    texts: list[str] = []
    targets: list[int] = []
    for index, name in enumerate(classes):
        members = by_class[name]
        kept = rng.permutation(len(members))[: max(200, round(share * len(members)))]
        texts += [members[row] for row in kept]
        targets += [index] * len(kept)
    return texts, np.array(targets), classes


class Member(Protocol):
    classes: list[str]

    def logits(self, text: str, changes: Sequence[Change]) -> np.ndarray: ...


class Ensemble:
    """The mean of unlike models, so that what fools it is not one model's quirk.

    The first member must be the cheapest: it alone makes the rough estimates.
    """

    def __init__(self, members: Sequence[Member], weights: Sequence[float]) -> None:
        self.weights = weights
        self.members = members
        self.classes = members[0].classes

    def logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        weighted = map(np.multiply, self.member_logits(text, changes), self.weights)
        return reduce(np.add, weighted) / sum(self.weights)

    def member_logits(self, text: str, changes: Sequence[Change]) -> list[np.ndarray]:
        return [member.logits(text, changes) for member in self.members]

    def rough_logits(self, text: str, changes: Sequence[Change]) -> np.ndarray:
        return self.members[0].logits(text, changes)
