"""Which runs an audit makes, and the most that they can cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from zhadv.core.audit_settings import RECIPES, AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.parts import Part, part_name
from zhadv.core.settings import AttackSettings, Stage
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.plugins.assembly import assemble, load_recipe, resolve_settings
from zhadv.plugins.context import Context
from zhadv.plugins.strategies import default_strategies, with_pair_strategies

# A survivor's budget in each stronger search, as a multiple of --query-budget.
EFFORT = 20
# A network victim's queries cost money, and a slow one's cost hours. They get only what is saved
# by leaving broken and hopeless rows alone.
COSTLY_EFFORT = 1.4
# Below the verdict's rate, a run only adds a point to the chart, and gets this share of the budget.
CHART_EFFORT = 0.15
# The recipe that `--search` puts its search into.
BASE_RECIPE = "query"


@dataclass(frozen=True)
class PlannedRun:
    #: The attack's name, which is the run's less its rate.
    attack: str
    settings: AttackSettings
    asks: bool
    stage: Stage = "rates"
    #: Whether it shows what one strategy does alone.
    alone: bool = False

    @property
    def name(self) -> str:
        return self.attack if self.stage == "padding" else f"{self.attack}-{self.settings.rate}"

    @property
    def cost(self) -> int:
        """The most texts that one row can send. A blind run's original is paid for elsewhere."""
        return (self.settings.query_budget or 0) if self.asks else 1


def plan_runs(
    audit: AuditSettings, context: Context, victims: Sequence[CheckedVictim]
) -> list[PlannedRun]:
    """Each strategy alone, each recipe at every rate, padding, and then the stronger searches.

    Whatever the attacks must learn is learnt now, before an earlier audit's runs are deleted.
    """
    found = [
        _planned(part_name(recipe), recipe, audit, context, victims) for recipe in audit.recipes
    ]
    if audit.search:
        name = f"search-{part_name(audit.search)}"
        found.append(_planned(name, BASE_RECIPE, audit, context, victims, audit.search))
    if not (attacks := list({run.attack: run for run in found if run}.values())):
        raise ZhadvError(
            "None of these recipes can run. Some need rows of two classes or more to learn from, "
            "and padding needs --only-label."
        )
    blind = [run for run in attacks if not run.asks]
    if not blind and (first := _planned("", RECIPES[0], audit, context, victims)):
        blind = [first]
    every = with_pair_strategies(audit.strategies or default_strategies(), audit.pairs)
    alone = [
        PlannedRun(
            f"only-{part_name(one)}", replace(run.settings, strategies=(one,)), False, alone=True
        )
        for run in blind[-1:]
        for one in (every if len(every) > 1 else ())
    ]
    at_every_rate = [
        _at_rate(run, rate)
        for run in sorted(attacks, key=lambda run: run.asks)
        if run.stage == "rates"
        for rate in audit.all_rates
    ]
    later = [run for stage in ("padding", "survivors") for run in attacks if run.stage == stage]
    return [*alone, *at_every_rate, *later]


def _at_rate(run: PlannedRun, rate: float) -> PlannedRun:
    budget = run.settings.query_budget
    if budget and rate < run.settings.rate:
        budget = max(2, int(CHART_EFFORT * budget))
    return replace(run, settings=replace(run.settings, rate=rate, query_budget=budget))


def _planned(
    name: str,
    recipe: Part,
    audit: AuditSettings,
    context: Context,
    victims: Sequence[CheckedVictim],
    search: Part | None = None,
) -> PlannedRun | None:
    """The recipe's run at the verdict's rate, or None if this audit lacks what it needs."""
    preset, trained = load_recipe(recipe), context.train is not None
    if preset.needs_corpus and not trained and not preset.untrained_scorer:
        return None
    if preset.needs_gradients and not all(victim.gradients for victim in victims):
        return None
    settings = audit.attack(
        recipe,
        scorer=None if trained else preset.untrained_scorer,
        search=search,
        rate=audit.stated_rate,
        seed=audit.seed,
        gives_up=True,  # a hopeless row's queries are better spent on the next stage
    )
    budget: int | None = audit.query_budget
    if preset.stage == "padding":
        if not context.harmless_texts:
            return None
        settings = replace(settings, strategies=None, constraints=None, protect=(), unit="char")
        settings, budget = replace(settings, pairs=None), preset.query_budget
    elif preset.stage == "survivors":
        costly = any(each.victim.is_remote or each.victim.is_slow for each in victims)
        effort = COSTLY_EFFORT if costly else EFFORT
        budget = audit.survivor_budget
        if budget is None:
            budget = int(effort * audit.query_budget)
        if budget < 2:
            return None
    if preset.takes_any_disguise:
        settings = replace(settings, strategies=audit.strategies or default_strategies())
    if preset.stage != "rates":  # the costly runs are for the classes in the gate
        settings = replace(settings, only_label=audit.only_label)
    settings = resolve_settings(settings, trained=trained)
    asks = assemble(context, settings).asks
    return PlannedRun(
        name, replace(settings, query_budget=budget if asks else None), asks, preset.stage
    )


def cost_per_row(plan: Sequence[PlannedRun]) -> int:
    return 1 + sum(run.cost for run in plan)


def describe_plan(
    plan: Sequence[PlannedRun], rows: int, data_rows: int, total: int, reserved: int = 0
) -> list[str]:
    """`reserved` is the part of the `total` that goes to other things than attacks."""
    rates = sorted({run.settings.rate for run in plan if run.stage != "padding"})
    alone = len({run.attack for run in plan if run.alone})
    attacks = [f"{alone} strategies alone"] * bool(alone)
    attacks += dict.fromkeys(run.attack for run in plan if not run.alone)
    first = cost_per_row([run for run in plan if run.stage != "survivors"])
    more = cost_per_row(plan) - first
    lines = [
        f"Plan: {len(plan)} runs on {rows:,} of {data_rows:,} rows, drawn by class: "
        f"{', '.join(attacks)}; each editing up to "
        f"{', '.join(f'{rate * 100:g}%' for rate in rates) or 'none'} of a text.",
        f"Total query budget: {total:,} texts for each victim. A row can take up to {first:,}"
        + (f", and {more:,} more if it survives those." if more else "."),
    ]
    if total < (needed := reserved + rows * first):
        lines.append(f"All rows may need {needed:,}, so some may be left untested.")
    return lines
