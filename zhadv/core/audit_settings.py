"""An audit's settings, as plain data."""

from dataclasses import dataclass

from zhadv.core.errors import ZhadvError
from zhadv.core.parts import Part, as_tuples
from zhadv.core.settings import EditLimits, require_at_least, require_share

RECIPES = ("aegp", "transfer", "query", "gradient", "thorough", "padding")
DEFAULT_RATE = 0.15


@dataclass(frozen=True)
class AuditSettings(EditLimits):
    """What an audit runs, and what it must find to pass.

    Example: `AuditSettings(fail_under=0.8, protect=("[A-Z]{3,}",))`.
    """

    #: The rate that the verdict is given at. By default, the highest of `rates`.
    rate: float | None = None
    #: By default a third, two thirds and the whole of `rate`.
    rates: tuple[float, ...] | None = None
    recipes: tuple[Part, ...] = RECIPES
    #: One more search to attack with.
    search: Part | None = None
    #: By default it depends on the count of classes.
    rows_per_class: int | None = None
    #: For one row in one run that asks the victim.
    query_budget: int = 100
    #: For one row that survived those runs, in each of the stronger searches. 0 turns them off.
    #: By default it is a multiple of `query_budget`, which is smaller for a network victim.
    survivor_budget: int | None = None
    #: For each victim. By default, what the plan could take at worst.
    total_queries: int | None = None
    fail_under: float | None = None
    seed: int = 0
    #: The classes that a filter must catch. The gate is on them alone, and padding is tried.
    only_label: tuple[str, ...] = ()
    #: The false-positive rate to set each victim's cut-off at. It needs `only_label`.
    fpr: float | None = None
    #: The largest drop from a baseline that passes even if it is real.
    tolerance: float = 0.02

    def __post_init__(self) -> None:
        super().__post_init__()
        as_tuples(self, "rates", "recipes", "only_label")
        for name in ("rates", "recipes"):
            if getattr(self, name) == ():
                raise ZhadvError(f"--{name} must name at least one.")
        for rate in (self.stated_rate, *(self.rates or ())):
            self.attack(rate=rate, seed=self.seed)
        require_at_least(1, self, "rows_per_class", "total_queries")
        # With one query, a row would ask only about its original, and seem to resist.
        require_at_least(2, self, "query_budget")
        require_at_least(0, self, "survivor_budget")
        require_share("fail-under", self.fail_under)
        require_share("tolerance", self.tolerance)
        if self.fpr is not None and not 0 < self.fpr < 1:
            raise ZhadvError(f"--fpr must be above 0 and below 1, such as 0.01, not {self.fpr}.")
        if self.fpr is not None and not self.only_label:
            raise ZhadvError("--fpr needs --only-label, which names the classes to catch.")

    @property
    def stated_rate(self) -> float:
        return max(self.rates or [DEFAULT_RATE]) if self.rate is None else self.rate

    @property
    def all_rates(self) -> list[float]:
        top = self.stated_rate
        return sorted({top, *(self.rates or (float(f"{top * n / 3:.3g}") for n in (1, 2)))})
