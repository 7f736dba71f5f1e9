"""`--config`: a TOML file that gives a command's options their defaults."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from zhadv.core.errors import ZhadvError, unknown_name


def _load(context: click.Context, own: click.Parameter, path: Path | None) -> None:
    # The stored command spells out what the file gave, and so needs no file.
    context.set_parameter_source(own.name or "", ParameterSource.DEFAULT)
    if path is None:
        return
    import tomllib

    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ZhadvError(f"{path} is not TOML in UTF-8: {error}") from None
    known = {p.opts[0].removeprefix("--"): p for p in context.command.params if p is not own}
    context.default_map = {}
    for key, value in given.items():
        parameter = known.get(key.replace("_", "-"))
        if parameter is None:
            raise ZhadvError(f"{path}: {unknown_name('setting', key, known)}")
        try:
            typed = _as_typed(parameter, value)
            checked = parameter.type_cast_value(context, typed)
        except click.BadParameter as error:
            raise ZhadvError(f"{path}: {key}: {error.message}") from None
        if checked is not False:  # a switch that is off has no flag to be stored as
            context.default_map[parameter.name or ""] = typed


def _as_typed(parameter: click.Parameter, value: Any) -> str | list[str]:
    """The value as it would be typed, so that it meets the same checks as a flag."""
    if isinstance(value, dict):
        if parameter.name not in ("headers", "thresholds", "label_map", "option"):
            raise click.BadParameter("it cannot be a table.")
        joint = ": " if parameter.name == "headers" else "="
        if parameter.name == "option":  # [option.NAME] is a table within the table
            tables = {name: item for name, item in value.items() if isinstance(item, dict)}
            value = {name: item for name, item in value.items() if name not in tables}
            value |= {f"{name}.{k}": v for name, table in tables.items() for k, v in table.items()}
        # A list stands for a repeated option, such as one threshold for each victim.
        lists = {key: item if isinstance(item, list) else [item] for key, item in value.items()}
        value = [f"{key}{joint}{item}" for key, items in lists.items() for item in items]
    if parameter.multiple:
        return list(map(str, value if isinstance(value, list) else [value]))
    if not isinstance(value, list):
        return str(value)
    joined = "".join(f"{item}," for item in value)
    if not isinstance(parameter.type(joined, parameter), tuple):
        raise click.BadParameter("it takes one value, not a list.")
    return joined


config_file = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="A TOML file of any of these options. The command line overrides it.",
)
