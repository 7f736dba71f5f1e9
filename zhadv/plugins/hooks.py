"""The hooks that built-ins and third parties register through."""

from typing import Any, Protocol

import pluggy

hookspec = pluggy.HookspecMarker("zhadv")
hookimpl = pluggy.HookimplMarker("zhadv")


class Register(Protocol):
    def __call__(self, name: str, factory: Any, summary: str = "") -> None:
        """`factory` may be a `"module:attribute"` string, imported only when it is used."""


@hookspec
def zhadv_strategies(register: Register) -> None:
    """Register factories that take a `Context` and return a `Strategy`."""


@hookspec
def zhadv_scorers(register: Register) -> None:
    """Register factories that take a `Context` and return a `Scorer`."""


@hookspec
def zhadv_searches(register: Register) -> None:
    """Register factories that take a `Context` and return a `Search`."""


@hookspec
def zhadv_constraints(register: Register) -> None:
    """Register factories that take a `Context` and return a `Constraint`."""


@hookspec
def zhadv_defences(register: Register) -> None:
    """Register factories that take a `Context` and return a `Defence`."""


@hookspec
def zhadv_victims(register: Register) -> None:
    """Register factories that take the text after `KIND:` and a `VictimSpec`; return a `Victim`."""


@hookspec
def zhadv_recipes(register: Register) -> None:
    """Register `Recipe` values."""


@hookspec
def zhadv_builders(register: Register) -> None:
    """Register functions that take a `Build` and write a dictionary table."""
