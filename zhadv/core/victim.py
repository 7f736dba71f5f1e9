"""The model under test, and its answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from zhadv.core.errors import VictimError
from zhadv.core.rows import Label

if TYPE_CHECKING:
    from zhadv.core.surrogate import Change

Output = Literal["probabilities", "logits", "sigmoids", "labels"]


class Victim(ABC):
    """A classifier. Subclasses set the attributes that they know.

    Example:
        class Cue(Victim):
            def predict(self, texts):
                return ["fraud" if "转账" in text else "normal" for text in texts]
    """

    #: Names of the classes, in the order of a row of scores.
    labels: Sequence[str] | None = None
    #: What the answers hold. Left as None, numbers must lie between 0 and 1.
    output: Output | None = None
    #: The best number of texts for one call of `predict`.
    batch_size: int = 64
    #: How many texts so far were longer than the model reads.
    truncated: int = 0
    #: The score from which each label is given, if the model has cut-offs of its own.
    thresholds: Mapping[Any, float] = MappingProxyType({})
    #: Whether it is reached over a network, so that workers must share its limits.
    is_remote: bool = False
    #: Whether a text takes it tens of milliseconds, as a transformer on a CPU does.
    is_slow: bool = False
    #: How many batches it runs in parallel.
    batches_at_once: int = 1
    #: How many requests it has sent, if it counts them itself.
    requests: int = 0
    #: Whether it has `estimate_changes`. It must then set `labels` too.
    offers_gradients: bool = False

    @abstractmethod
    def predict(self, texts: list[str]) -> Any:
        """One answer per text: a `{label: score}` mapping, a row of scores, or a bare label.

        A `VictimError` in an answer's place fails that text alone. A `RefusalError` says that a
        content filter declined it.
        """

    def estimate_changes(
        self, text: str, changes: Sequence["Change"], weights: Sequence[float]
    ) -> Any:
        """Estimate from one backward pass how far each change to `text` moves a margin.

        A change is `(start, end, replacement)`, and each is made alone. The margin is the sum of
        the model's logits times `weights`, which has one number for each of `labels`. The result
        has one number per change. Searches only rank changes by it, so it may be rough.

        Example:
            victim.estimate_changes("很好", [(1, 2, "hao"), (1, 1, "*")], [-1, 1])  # [-2.1, -0.3]
        """
        raise NotImplementedError

    def was_trained_on(self, text: str) -> bool:
        """Whether the model is known to have learnt from `text`. An audit leaves such rows out."""
        return False

    def close(self) -> None:  # noqa: B027 - most victims hold nothing to release
        """Release connections and threads."""


@dataclass(frozen=True, slots=True)
class Decided:
    """A row of scores from a model that picks its label by a rule of its own.

    `chosen` holds the positions of the labels that it picked. For example,
    `Decided([0.6, 0.4], [1])` gives the second label, although the first scores higher.
    """

    scores: Sequence[float]
    chosen: Sequence[int]


class Answer(NamedTuple):
    """A checked answer in the data's label names. `scores` is None if only labels are given."""

    label: Label
    scores: Mapping[str, float] | None


#: The result of asking about one text.
Reply = Answer | VictimError
