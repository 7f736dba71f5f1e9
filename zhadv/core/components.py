"""What a plugin may implement. `Victim` has a module of its own."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from zhadv.core.edits import Edit, Proposal
from zhadv.core.rows import Label
from zhadv.core.text import Document, Span
from zhadv.core.victim import Reply

Base = TypeVar("Base", "Strategy", "Constraint")


@dataclass(frozen=True)
class Case:
    """One row under attack. `rng` depends on the seed and the row alone."""

    document: Document
    label: Label | None
    rng: random.Random


#: What a disguise keeps of the original. "spelling" writes out its syllable or its two halves.
Resemblance = Literal["look", "sound", "spelling"]


class Reading(NamedTuple):
    """A written `form` may stand for `original`. The lower the `cost`, in nats, the likelier."""

    form: str
    original: str
    cost: float
    strategy: str
    resemblance: Resemblance = "look"


class Strategy:
    """One kind of disguise. Its class is registered, and is called with a `Context`.

    A subclass sets `name` and gives `propose`. The rest has defaults. The class attributes are
    read without making an instance, so its module should import nothing heavy.

    Example:
        class Doubling(Strategy):
            name = "doubling"
            chinese_name = "叠字"

            def propose(self, document, edits, positions):
                ends = [document.spans[position][1] for position in positions]
                added = [Edit(end, end, document.text[end - 1], self.name) for end in ends]
                return [[Proposal((edit,), 0.8)] for edit in added]
    """

    #: The name that it is registered under, which its edits carry.
    name = ""
    #: What reports call it. If empty, they use the registered name.
    english_name = ""
    chinese_name = ""
    #: Whether `query`, `audit` and `harden` use it without being told to.
    by_default = True
    #: Whether `augment` then does too.
    in_augment = True
    #: Whether `dict` lists its candidates. Those that are the same for every word are left out.
    in_dict = True
    #: If it needs more than a word to work on, `dict` and `augment` cannot use it.
    needs_sentence = False
    #: It draws on `--pairs`, and joins every attack that is given some.
    needs_pairs = False
    #: It changes the wording and not the spelling, so `restore` does not read it back.
    rewords = False
    #: It only reorders characters or changes their script, so `legible` lets it spell any word.
    keeps_characters = False
    #: A reader needs the characters beside it to understand it, so `legible` keeps those intact.
    needs_neighbours = False
    #: It has proposals at punctuation, symbols and white space, so searches visit those too.
    edits_symbols = False
    #: Its candidates need no table look-ups and are often enough, so `query` tries them first.
    tried_first = False
    #: For `restore`: what its forms keep, and the cost in nats of reading its closest one back.
    resemblance: Resemblance = "look"
    reading_cost = 6.0

    def __init__(self, context: Any = None) -> None:
        """`context` gives the settings, the dictionary and the corpus."""

    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        """For each of the units at `positions`, its disguises, given the `edits` made so far.

        Offsets refer to `document.text`. The engine drops what overlaps or breaks a constraint.
        """
        raise NotImplementedError

    def needs_word(self, char: str) -> bool:
        """False if `char`'s disguises depend only on how it is read. That speeds up `augment`."""
        return True

    def for_drawing(self) -> "Strategy":
        """What `augment` draws from. A strategy with very many candidates may offer fewer there."""
        return self

    def readings(self) -> Iterable[Reading] | None:
        """How `restore` reads this disguise back.

        With None, it inverts the dictionary table of the same name or, if there is none, what
        `propose` gives for each common character.
        """
        return None


class Scorer(Protocol):
    """Ranks the units of texts without asking the victim.

    Example:
        def score(self, cases):
            return [[len(unit) for unit in case.document.units] for case in cases]
    """

    def score(self, cases: Sequence[Case]) -> Sequence[Sequence[float]]:
        """For each case, one number per unit. Higher units are edited first."""


class Constraint:
    """A rule that every edit must keep. A subclass gives `allows`, and the rest has defaults.

    Example:
        class NoLatin(Constraint):
            def allows(self, document, edits, proposals):
                return [not any(e.replacement.isascii() for e in p.edits) for p in proposals]
    """

    #: True if it refuses nothing but edits to its `locked` spans. That speeds up `augment`.
    only_locks = False
    #: True if its verdicts never depend on the `edits` so far. Each is then asked for only once.
    judges_alone = False

    def __init__(self, context: Any = None) -> None:
        """`context` gives the settings, the dictionary and the corpus."""

    def allows(
        self, document: Document, edits: Sequence[Edit], proposals: Sequence[Proposal]
    ) -> Sequence[bool]:
        """For each of the `proposals`, whether it may join `edits`, which are sorted."""
        raise NotImplementedError

    def locked(self, document: Document) -> list[Span]:
        """The spans of `document.text` that no search should spend effort on."""
        return []

    def needs_context(self, old: str, new: str) -> bool:
        """False if the word alone decides if `old` may become `new`. That speeds up `augment`."""
        return True


def with_defaults(part: object, base: type[Base]) -> Base:
    """`part` as a `base`. One that does not inherit from it gets the members that it lacks."""
    if isinstance(part, base):
        return part
    adapted = base()
    members = (name for name in vars(base) if not name.startswith("_") and hasattr(part, name))
    vars(adapted).update({name: getattr(part, name) for name in members})
    return adapted


class Defence(Protocol):
    """Rewrites texts before a victim reads them.

    Example:
        def restore(self, texts):
            stars = (re.finditer("[*]+", text) for text in texts)
            return [[Edit(*star.span(), "", "stars") for star in found] for found in stars]
    """

    def restore(self, texts: Sequence[str]) -> list[list[Edit]]:
        """For each text, the sorted edits that undo its disguises."""


class Asked(Protocol):
    """The victim behind an `AnswerDefence`. Its answers are checked, and use the data's labels."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def multi_label(self) -> bool: ...

    def ask(self, texts: Sequence[str]) -> list[Reply]:
        """An answer or an error for each text. Every text counts as a query."""

    def cutoff(self, label: str) -> float | None:
        """The score at which `label` is given, or None where the likeliest label wins."""

    def was_trained_on(self, text: str) -> bool: ...


class AnswerDefence:
    """A defence that asks the victim itself, and decides the answer. A subclass gives `answer`.

    Example:
        class Shortened(AnswerDefence):
            def answer(self, texts, victim):
                return victim.ask([text[:50] for text in texts])
    """

    def __init__(self, context: Any = None) -> None:
        """`context` gives the settings, the dictionary and the corpus."""

    def answer(self, texts: Sequence[str], victim: Asked) -> list[Reply]:
        """An answer for each text, or the victim's error."""
        raise NotImplementedError

    def queries(self, text: str) -> int:
        """The most texts that `answer` sends for this one. An audit plans its budget with it."""
        return 1
