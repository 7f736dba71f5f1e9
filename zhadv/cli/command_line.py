"""The command that is running, in a form that is safe to store."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import click
from click.core import ParameterSource

from zhadv.cli.options import given_options
from zhadv.cli.thresholds import threshold_arguments
from zhadv.cli.victim_options import victims as victim_options
from zhadv.core.victim_spec import VictimSpec


def command_line(victims: Sequence[VictimSpec]) -> str:
    """Victims' options may hold secrets, so they are written back from their specs."""
    context = click.get_current_context()
    left_out = {
        "resume",
        "option",
        *(p.name for p in click.command()(victim_options(lambda: None)).params),
    }
    words = ["zhadv", context.command.name or ""]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name in left_out or context.get_parameter_source(name) in (
            None,
            ParameterSource.DEFAULT,
        ):
            continue
        given = context.params[name]
        for value in given if parameter.multiple or parameter.nargs != 1 else [given]:
            if isinstance(parameter, click.Option):
                words.append(
                    parameter.opts[0] if value is not False else parameter.secondary_opts[0]
                )
            if not isinstance(value, bool):
                words.append(_as_typed(parameter, value))
    for name, values in given_options().items():
        words += [
            word for item in values.items() for word in ("--option", f"{name}.{'='.join(item)}")
        ]
    for victim in victims[:-1]:
        words += ["--victim", victim.name]
    if victims:
        words += replace(victims[-1], thresholds={}).arguments() + threshold_arguments(victims)
    return shlex.join(words)


def _as_typed(parameter: click.Parameter, value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    joined = ",".join(map(str, value))
    # `--label-column tags,` is a column of lists, and would be another setting without its comma.
    return joined if isinstance(parameter.type(joined, parameter), tuple) else f"{joined},"
