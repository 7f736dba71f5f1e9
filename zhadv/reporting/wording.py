"""The report's sentences, in English or Chinese."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any

from zhadv.auditing.results import RunResult
from zhadv.core.components import Strategy
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.settings import Recipe
from zhadv.plugins.registry import registry
from zhadv.reporting.gate_wording import gate_lines
from zhadv.reporting.terminal import percent

#: Each language, with the prefix of the attributes in which a component declares its words.
LANGUAGES = {"en": "english", "zh": "chinese"}
# Run files keep an error only as a message. Its kind is that of the first pattern that it matches.
_ERRORS = {
    "broken_rule": "^The search ",
    "budget": "--total-queries",
    "raised": "^The victim('s gradients)? raised ",
    # These two quote the model's reply, which could match any later pattern.
    "cut_off": r"^\S+ was cut off after ",
    "no_label": r"^\S+ replied .*, not a label",
    "bad_request": "A harmless text failed too",
    "refused": "content filter",
    "denied": " answered 40[13]",
    "busy": " answered 429",
    "status": r"(?<!^The victim) answered [345]\d\d|reported an error",
    "unreachable": "^Not sent|no whole reply within|failed with |was closed",
    "unknown_label": "which is none of|which is not a label",
    "wrong_count": r" gave \d+ (answers|scores) for ",
    "unreadable": "^The victim('s | answered| chose)| sent (no|a|over) ",
    "other": "",
}


def rate_percent(rate: float | None) -> str:
    return "?" if rate is None else f"{rate * 100:g}%"


def points(difference: float) -> str:
    return f"{difference * 100:+.1f}".replace("-", "−")


def recipe_of(run: RunResult) -> str:
    return run["attack"].removesuffix(f" ({run['strategy']})")


def find_recipe(name: str) -> Recipe | None:
    """None if it is not installed. A run must be drawn without the plugin that made it."""
    try:
        return registry().load("recipe", name)
    except ZhadvError:
        return None


class Wording:
    """`say("key", name=value)` fills in a sentence from assets/LANG.toml or assets/*.LANG.toml."""

    def __init__(self, lang: str, strategies: Mapping[str, type[Strategy]] | None = None) -> None:
        """`strategies` are the registered classes, which say what each is called and does."""
        if lang not in LANGUAGES:
            raise unknown_name("language", lang, LANGUAGES)
        self.lang = lang
        self.table: dict[str, Any] = {}
        for source in (files("zhadv.reporting") / "assets").iterdir():
            if source.name.split(".")[-2:] == [lang, "toml"]:
                self.table |= tomllib.loads(source.read_text(encoding="utf-8"))
        self._strategies = strategies or {}
        #: The strategies whose edits `restore` cannot undo.
        self.rewordings = {name for name, kind in self._strategies.items() if kind.rewords}

    def __call__(self, key: str, /, **values: object) -> str:
        return self.table[key].format(**values)

    def declared(self, component: object, what: str) -> str:
        """A component's own `english_WHAT` or `chinese_WHAT`. It is empty if there is none."""
        return getattr(component, f"{LANGUAGES[self.lang]}_{what}", "")

    def strategy(self, name: str) -> str:
        return self.declared(self._strategies.get(name), "name") or name

    def recipe(self, name: str) -> str:
        """An audit's replays are no recipes, and so have their words here."""
        own = self.table["replays"].get(name, {}).get("name")
        return own or self.declared(find_recipe(name), "name") or name

    def attack(self, run: RunResult) -> str:
        """A run's recipe, its strategy if it used only one, and its rate."""
        recipe = recipe_of(run)
        name = self.recipe(recipe)
        if run["strategy"] and run["strategy"] != recipe:
            name = self("with_strategy", recipe=name, strategy=self.strategy(run["strategy"]))
        return f"{name} {rate_percent(run['rate'])}" if run["rate"] else name

    def victims(self, victims: Sequence[Mapping[str, Any]]) -> list[str]:
        """A distinct name for each victim."""
        names = [
            " + ".join(filter(None, (victim["victim"] or self("no_model"), victim["defence"])))
            for victim in victims
        ]
        return [
            f"{name} [{number}]" if names.count(name) > 1 else name
            for number, name in enumerate(names, 1)
        ]

    def labels(self, labels: Iterable[str]) -> str:
        return self("comma").join(self("quoted", text=label) for label in labels)

    def error(self, message: str) -> str:
        """What kind of error a stored message tells of. The message itself is in English."""
        kind = next(kind for kind, pattern in _ERRORS.items() if re.search(pattern, message))
        return self.table["errors_explained"][kind]

    def verdict(self, victim: Mapping[str, Any]) -> list[str]:
        """Why the verdict on one victim is what it is."""
        return [*self.findings(victim), *gate_lines(victim, self)]

    def findings(self, victim: Mapping[str, Any]) -> list[str]:
        """The verdict's sentences, less those on the cut-off, baseline, pairs and review."""
        if victim["verdict"] == "no_victim":
            return [self("why_no_victim")]
        names = self("comma").join(victim["unedited_classes"])
        values = {**victim, "names": names, "more": victim["unfinished"]}
        lines = [self(f"why_{reason}", **values) for reason in victim["incomplete"]]
        if victim["gated"]:
            lines.append(self("why_gated", names=self("comma").join(victim["gated"])))
        if left_out := (victim["sample"] or {}).get("training_rows"):
            lines.append(self("why_training_rows", rows=left_out))
        if weakest := victim["weakest"]:
            clean = percent(victim["classes"][weakest["label"]]["clean"]["value"])
            found = {"label": weakest["label"], "attacked": percent(weakest["value"])}
            lines.append(self("why_weakest", clean=clean, **found))
        for label, recalls in (victim["padding"] or {}).items():
            shares = {name: percent(estimate["value"]) for name, estimate in recalls.items()}
            lines.append(self("why_padding", label=label, **shares))
        if loosest := victim["least_specific"]:
            found = {"label": loosest["label"], "specificity": percent(loosest["value"])}
            lines.append(self("why_least_specific", **found))
        if victim["fail_under"] is not None:
            gate = rate_percent(victim["fail_under"])
            outcome = "fail" if "fail_under" in victim["failed"] else "pass"
            lines.append(
                self(f"gate_{'incomplete' if victim['incomplete'] else outcome}", gate=gate)
            )
        return lines
