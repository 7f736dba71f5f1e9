"""Finds plugins and resolves the names of their components."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.plugins import hooks

# Each kind's plural names its hook and the module that holds its built-ins.
KINDS = {
    "strategy": "strategies",
    "scorer": "scorers",
    "search": "searches",
    "constraint": "constraints",
    "recipe": "recipes",
    "victim": "victims",
    "defence": "defences",
    "builder": "builders",
}
BUILT_IN = "zhadv"


@dataclass(frozen=True)
class Component:
    kind: str
    name: str
    provider: str
    summary: str
    factory: Any


@dataclass(frozen=True)
class Failure:
    provider: str
    error: str


class Registry:
    def __init__(self) -> None:
        self.components: list[Component] = []
        self.failures: list[Failure] = []

    def add(self, provider: str, plugin: object) -> None:
        """Take all of a plugin's components or, if it raises, none."""
        # A manager for each plugin, so that one plugin's fault cannot stop another's hooks.
        manager = pluggy.PluginManager("zhadv")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        found: list[Component] = []
        for kind, plural in KINDS.items():

            def register(name: str, factory: Any, summary: str = "", kind: str = kind) -> None:
                found.append(Component(kind, name, provider, summary, factory))

            getattr(manager.hook, f"zhadv_{plural}")(register=register)
        self.components += found

    def names(self, kind: str) -> list[str]:
        return list(dict.fromkeys(c.name for c in self.components if c.kind == kind))

    def find(self, kind: str, name: str) -> Component:
        matches = [c for c in self.components if (c.kind, c.name) == (kind, name)]
        if len(matches) > 1:
            providers = " and ".join(match.provider for match in matches)
            raise ZhadvError(f"{providers} both provide the {kind} {name!r}. Uninstall one.")
        if not matches:
            broken = "".join(f" {f.provider} failed to load: {f.error}" for f in self.failures)
            raise ZhadvError(f"{unknown_name(kind, name, self.names(kind))}{broken}")
        return matches[0]

    def load(self, kind: str, name: str) -> Any:
        """The registered factory, imported if it was given by name."""
        component = self.find(kind, name)
        if not isinstance(component.factory, str):
            return component.factory
        try:
            return resolve_name(component.factory)
        except (ImportError, AttributeError) as error:
            raise ZhadvError(
                f"The {kind} {name!r} from {component.provider} failed to load: {error}"
            ) from error


@cache
def registry() -> Registry:
    """The built-ins, then every package with a `zhadv` entry point."""
    found = Registry()
    for plural in KINDS.values():
        found.add(BUILT_IN, import_module(f"zhadv.plugins.{plural}"))
    for entry in entry_points(group="zhadv"):
        provider = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.name
        try:
            found.add(provider, entry.load())
        except (Exception, SystemExit) as error:
            found.failures.append(Failure(provider, f"{type(error).__name__}: {error}"))
    return found
