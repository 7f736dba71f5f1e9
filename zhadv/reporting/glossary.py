"""Explains the attacks and disguises that a report names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zhadv.auditing.results import VictimResult
from zhadv.plugins.registry import registry
from zhadv.reporting.wording import Wording, find_recipe, recipe_of


class Term(NamedTuple):
    #: The name to give on the command line.
    key: str
    name: str
    meaning: str


def glossary(
    victims: Sequence[VictimResult], samples: Mapping[str, str], say: Wording
) -> dict[str, list[Term]]:
    """The terms under each heading. `samples` holds one real edit of each strategy."""
    summaries = {(each.kind, each.name): each.summary for each in registry().components}
    runs = [run for victim in victims for run in victim["runs"]]
    recipes = [
        Term(
            name,
            say.recipe(name),
            say.table["replays"].get(name, {}).get("description")
            or say.declared(find_recipe(name), "description")
            or summaries.get(("recipe", name))
            or say("undescribed"),
        )
        for name in dict.fromkeys(map(recipe_of, runs))
    ]
    strategies = []
    for name in sorted({*samples, *filter(None, (run["strategy"] for run in runs))}):
        # A summary is in English. A Chinese name says as much, with an edit beside it.
        summary = summaries.get(("strategy", name)) if say.lang == "en" else None
        meaning = summary or samples.get(name) or say("no_edit")
        strategies.append(Term(name, say.strategy(name), meaning))
    return {"attacks": recipes, "strategies": strategies}
