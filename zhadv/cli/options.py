"""Options that several commands share."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from zhadv.core.parts import Options

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
device = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    help="Where neural networks run.",
)
out_file = click.option(
    "--out",
    type=Path,
    metavar="FILE",
    help="JSON Lines, or CSV, TSV, xlsx, Parquet or JSON by suffix.  [default: standard output]",
)
train = click.option(
    "--train", type=Path, metavar="FILE", help="Labelled rows to learn from.  [default: DATA]"
)
no_train = click.option("--no-train", is_flag=True, help="Do not learn from any rows.")
workers = click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    help="The number of worker processes.",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def comma_list(value: str) -> tuple[str, ...]:
    """A click `type` for `a,b,c`. Chinese keyboards type the full-width comma."""
    return tuple(filter(None, map(str.strip, value.replace("，", ",").split(","))))


def setting(settings: type, flags: str, kind: Any, description: str, **more: Any) -> Decorator:
    """An option whose default is that of the field with its name in the class `settings`."""
    default = getattr(settings, flags.partition("/")[0].removeprefix("--").replace("-", "_"))
    return click.option(
        flags, type=kind, default=default, show_default=True, help=description, **more
    )


def option_names(options: Sequence[Decorator]) -> list[str]:
    def probe() -> None: ...

    for option in options:
        option(probe)
    return [option.name for option in probe.__click_params__]  # type: ignore[attr-defined]


def option_group(
    parameter: str, build: Callable[..., Any], options: Sequence[Decorator]
) -> Decorator:
    """Add `options` to a command, which gets them as one `parameter`: `build(**given)`.

    Options that were not given and have no default are left to `build`'s own defaults.
    """
    names = option_names(options)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**values: Any) -> Any:
            given = {name: value for name in names if (value := values.pop(name)) is not None}
            return command(**values, **{parameter: build(**given)})

        decorated: Command = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _keep_options(context: click.Context, _: click.Parameter, given: tuple[str, ...]) -> None:
    found = context.meta["options"] = {}
    # A flag overrules the same option in the --config file, and leaves the file's others.
    for item in (*(context.default_map or {}).get("option", ()), *given):
        if not (match := re.fullmatch(r"([^.=]+)\.([^=]+)=(.*)", item, re.DOTALL)):
            raise click.BadParameter("write it as NAME.KEY=VALUE.")  # not quoted: it may hold a key
        found.setdefault(match[1], {})[match[2]] = match[3]


component_options = click.option(
    "--option",
    multiple=True,
    metavar="NAME.KEY=VALUE",
    callback=_keep_options,
    expose_value=False,
    help="An option of the component NAME, such as mlm.mode=infill. May repeat.",
)


def given_options(*, of_victims: bool = False) -> Options:
    """The running command's --option values: those of victims and defences, or all the others."""
    if not (given := click.get_current_context().meta.get("options")):
        return {}
    from zhadv.plugins.options import check_options, options_of_kinds
    from zhadv.plugins.registry import KINDS

    check_options(given)
    kinds = [kind for kind in KINDS if (kind in ("victim", "defence")) == of_victims]
    return options_of_kinds(given, kinds)


def with_options(settings: Callable[..., Any]) -> Callable[..., Any]:
    """A builder of `settings` for `option_group`, which adds the command's --option values."""
    return lambda **given: settings(**given, options=given_options())
