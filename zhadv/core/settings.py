"""An attack's settings, as plain data."""

import os
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.parts import Options, Part, as_tuples, merged_options
from zhadv.core.patterns import UserPattern
from zhadv.core.rows import Label
from zhadv.core.text import UNITS, Unit

#: The constraints that keep a text saying what it said.
GUARDS = ("protected", "antonyms", "negation", "numbers")
#: When an audit runs a recipe: at every rate; at the verdict's rate, on the rows that survived
#: those runs; or as padding, which the edit rate does not limit.
Stage = Literal["rates", "survivors", "padding"]


@dataclass(frozen=True)
class Recipe:
    """A preset of the parts of an attack. Each is a registered name or a live component.

    Example: `Recipe("greedy", "deletion", ("homophone",), query_budget=200)`.
    """

    search: Part
    scorer: Part
    #: None stands for every strategy that is on by default.
    strategies: tuple[Part, ...] | None = None
    constraints: tuple[Part, ...] = GUARDS
    #: Takes the place of `scorer` when there is no corpus to learn from.
    untrained_scorer: Part | None = None
    min_closeness: float = 0.0
    query_budget: int | None = None
    options: Options = field(default_factory=dict)
    #: Without a corpus, `attack` refuses it, and an audit runs it only with `untrained_scorer`.
    needs_corpus: bool = False
    #: An audit runs it only if every victim offers gradients.
    needs_gradients: bool = False
    #: Whether an audit gives it every default strategy, in place of its own.
    takes_any_disguise: bool = False
    stage: Stage = "rates"
    #: What reports call it. If empty, they use the registered name.
    english_name: str = ""
    chinese_name: str = ""
    #: How reports explain it. If empty, they use the summary that it was registered with.
    english_description: str = ""
    chinese_description: str = ""

    def __post_init__(self) -> None:
        as_tuples(self, "strategies", "constraints")


@dataclass(frozen=True, kw_only=True)
class EditLimits:
    """The limits on edits, in every command that edits text. None means the recipe's value."""

    strategies: tuple[Part, ...] | None = None
    constraints: tuple[Part, ...] | None = None
    unit: Unit = "char"
    #: Regular expressions for what must be left alone.
    protect: tuple[str, ...] = ()
    #: A file of real disguises, in the columns `text` and `disguised`.
    pairs: str | None = None
    #: Pieces of text, each with a form that it may not take. `read_bans` reads them from a file.
    bans: tuple[tuple[str, str], ...] | None = None
    min_closeness: float | None = None
    options: Options = field(default_factory=dict)

    def __post_init__(self) -> None:
        as_tuples(self, "strategies", "constraints", "protect")
        if self.unit not in UNITS:
            raise unknown_name("unit", self.unit, UNITS)
        if self.pairs is not None:
            if not isinstance(self.pairs, str | os.PathLike):
                raise ZhadvError(
                    "`pairs` is the path of a file with the columns text and disguised."
                )
            object.__setattr__(self, "pairs", os.fspath(self.pairs))
        if self.bans is not None:
            object.__setattr__(self, "bans", _checked_bans(self.bans))
        if self.strategies == ():
            raise ZhadvError("Name at least one strategy.")
        require_share("min-closeness", self.min_closeness)
        for pattern in self.protect:
            UserPattern(pattern)

    def attack(self, recipe: Part = "aegp", **settings: Any) -> "AttackSettings":
        """An attack within these limits."""
        limits = {each.name: getattr(self, each.name) for each in fields(EditLimits)}
        return AttackSettings(recipe, **limits | settings)


@dataclass(frozen=True)
class AttackSettings(EditLimits):
    """Everything that decides an attack's edits. The recipe fills in each None.

    Example: `AttackSettings("query", unit="char", strategies=("pinyin", MyStrategy))`.
    """

    recipe: Part = "aegp"
    scorer: Part | None = None
    search: Part | None = None
    unit: Unit = field(default="word", kw_only=True)
    rate: float = 0.2
    query_budget: int | None = None
    #: Whether a search may give up on a row early. By default it may, unless a budget was given.
    gives_up: bool | None = None
    target: str | None = None
    #: One class, or several.
    only_label: Label | None = None
    seed: int = 0
    #: Files and pretrained models that several components share.
    vectors: str | None = None
    masked_lm: str = "google-bert/bert-base-chinese"
    sentence_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    #: Short for the constraint `similarity` with its option `floor`.
    min_similarity: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        as_tuples(self, "only_label")
        if len(only := self.only_label or ()) < 2:
            object.__setattr__(self, "only_label", only[0] if only else None)
        if not 0 < self.rate <= 1:
            raise ZhadvError(f"The rate must be above 0 and at most 1, not {self.rate}.")
        if self.query_budget is not None and self.query_budget < 1:
            raise ZhadvError(f"The query budget must be at least 1, not {self.query_budget}.")
        require_seed(self.seed)
        require_share("min-similarity", self.min_similarity)

    def filled_from(self, recipe: Recipe, *, trained: bool) -> "AttackSettings":
        fallback = None if trained or recipe.needs_corpus else recipe.untrained_scorer
        presets = vars(recipe) | {"scorer": fallback or recipe.scorer}
        presets["gives_up"] = self.query_budget is None
        unset = [name for name, value in vars(self).items() if value is None and name in presets]
        filled = replace(self, **{name: presets[name] for name in unset})
        if recipe.stage == "padding":
            filled = replace(filled, rate=1)
        # A flag that only a constraint reads must not be silently ignored.
        needed = ["protected"] * bool(self.protect) + ["similarity"] * bool(self.min_similarity)
        floor = (
            {} if self.min_similarity is None else {"similarity": {"floor": self.min_similarity}}
        )
        bans = {"banned": {"edits": self.bans}} if self.bans else {}
        return replace(
            filled,
            constraints=(*dict.fromkeys([*(filled.constraints or ()), *needed, *bans]),),
            options=merged_options(recipe.options, self.options, floor, bans),
        )


def _checked_bans(bans: Any) -> tuple[tuple[str, str], ...]:
    listed: list[Any] = [bans] if isinstance(bans, str | os.PathLike) else list(bans)
    for ban in listed:
        is_pair = isinstance(ban, tuple | list) and len(ban) == 2
        if not (is_pair and all(isinstance(side, str) for side in ban) and ban[0]):
            raise ZhadvError(
                f"A ban is a text and its form, not {ban!r}. For a file, use read_bans."
            )
    return tuple(sorted(set(map(tuple, listed))))


def require_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise ZhadvError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")


def require_at_least(least: int, settings: object, *names: str) -> None:
    """Check the fields of `settings` that have these `names`. None is always allowed."""
    for name in names:
        if (value := getattr(settings, name)) is not None and value < least:
            raise ZhadvError(f"--{name.replace('_', '-')} must be at least {least}, not {value}.")


def require_share(option: str, value: float | None) -> None:
    if value is not None and not 0 <= value <= 1:
        raise ZhadvError(f"--{option} must be from 0 to 1, not {value}.")
