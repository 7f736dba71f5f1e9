"""What hardening adds to ordinary training, as plain data."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

from zhadv.core.audit_settings import DEFAULT_RATE, RECIPES, AuditSettings
from zhadv.core.files import PathLike
from zhadv.core.parts import Part, as_tuples
from zhadv.core.settings import EditLimits, require_at_least


@dataclass(frozen=True)
class HardenSettings(EditLimits):
    """`strategies` are the disguises to train on. The check always uses them all.

    Example: `HardenSettings(protect=("[A-Z]{3,}",), check_rows=100)`.
    """

    #: The classes that the model must catch. Their words are defended, and padding is resisted.
    only_label: tuple[str, ...] = field(default=(), kw_only=True)
    #: A file or a list of words to search for in disguise, besides those that `harden` finds.
    words: PathLike | Sequence[str] | None = field(default=None, kw_only=True)
    #: Give each character one form, and keep marks and unknown words from the model.
    normalize: bool = field(default=True, kw_only=True)
    #: Train on the disguises that the model so far gets most wrong.
    adversarial: bool = True
    #: Give the model each character's sound and glyph features.
    traits: bool = True
    #: Put a restorer in front of the model.
    restore: bool = True
    #: A registered defence to put in front of the model. The folder stores its name and options.
    defence: str | None = None
    #: These five are for the audit that checks the result, on `check_rows` of the dev rows.
    recipes: tuple[Part, ...] = RECIPES
    search: Part | None = None
    rate: float = DEFAULT_RATE
    check_rows: int = 200
    query_budget: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        as_tuples(self, "only_label", "recipes")
        require_at_least(0, self, "check_rows")
        self.check()

    def check(self, seed: int = 0) -> AuditSettings:
        """The audit that checks the result. It attacks every row that it is given."""
        limits = {each.name: getattr(self, each.name) for each in fields(EditLimits)}
        limits["strategies"] = None
        return AuditSettings(
            rates=(self.rate,),
            recipes=self.recipes,
            search=self.search,
            rows_per_class=sys.maxsize,
            query_budget=self.query_budget,
            seed=seed,
            only_label=self.only_label,
            **limits,
        )
