"""The options that say where a data file keeps its texts and labels."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource as Origin

from zhadv.cli.options import Decorator, comma_list, option_group
from zhadv.core.source import DataFile


def _label_columns(value: str) -> str | tuple[str, ...]:
    return comma_list(value) if "," in value or "，" in value else value


def _delimiter(value: str) -> str:
    """A tab or a control character is hard to type, so `\\t` and `\\x01` stand for them."""
    value = {"tab": "\t", "space": " ", "none": ""}.get(value.lower(), value).replace(r"\t", "\t")
    value = re.sub(r"\\x([0-9a-fA-F]{2})", lambda match: chr(int(match[1], 16)), value)
    if set(value) & set('"\r\n'):
        raise ValueError("a delimiter cannot hold a quote mark or a line break.")
    return value


# Each option's name, with its placeholder, its type and its help.
_OPTIONS: dict[str, tuple[str, Any, str]] = {
    "text-column": (
        "NAME",
        str,
        "The column of texts, by name or position.  [default: detected]",
    ),
    "label-column": (
        "NAME",
        _label_columns,
        "The column of labels. For multi-label data, 'a,b,c' names a 0/1 column for each label, "
        "and 'tags,' names a column of lists.",
    ),
    "sheet": ("NAME", str, "The workbook's sheet, by name or position."),
    "delimiter": ("TEXT", _delimiter, "What separates cells: any characters, tab, space or none."),
    "encoding": ("NAME", str, "The file's encoding, such as big5.  [default: detected]"),
}


class Columns:
    """The options for a command's main data file, and for its second one, if it has one."""

    def __init__(self, second: str | None = None, **given: Any) -> None:
        prefix = f"{second}_"
        self._given = {k: v for k, v in given.items() if not k.startswith(prefix)}
        self._second = {k.removeprefix(prefix): v for k, v in given.items() if k.startswith(prefix)}

    def of(self, path: Path) -> DataFile:
        return DataFile(path, **self._given)

    def of_optional(self, path: Path | None) -> DataFile | None:
        return None if path is None else self.of(path)

    def of_second(self, path: Path | None, data: Path | None) -> DataFile | None:
        """The --train or --dev file: its own options, and those of `data` that fit it."""
        if path is None:
            return None
        if data is None:
            return DataFile(path, **self._given | self._second)
        from zhadv.data.companion import companion

        return companion(DataFile(path, **self._second), self.of(data))

    def training(self, train: Path | None, no_train: bool, data: Path | None) -> DataFile | bool:
        """What --train and --no-train ask for. A flag overrules the other in the --config file."""
        if train and no_train:
            context, rivals = click.get_current_context(), ("train", "no_train")
            filed = [r for r in rivals if context.get_parameter_source(r) is Origin.DEFAULT_MAP]
            if len(filed) != 1:
                raise click.UsageError("Give --train or --no-train, not both.")
            context.set_parameter_source(filed[0], Origin.DEFAULT)
            train = None if filed == ["train"] else train
        return self.of_second(train, data) or not no_train


def _columns(second: str | None = None) -> Decorator:
    options = [
        click.option(f"--{name}", metavar=metavar, type=kind, help=description)
        for name, (metavar, kind, description) in _OPTIONS.items()
    ]
    options += [
        click.option(
            f"--{second}-{name}", metavar=metavar, type=kind, help=f"--{name}, for --{second} only."
        )
        for name, (metavar, kind, _) in _OPTIONS.items()
        if second
    ]
    return option_group("columns", partial(Columns, second), options)


columns = _columns()
columns_with_train = _columns("train")
columns_with_dev = _columns("dev")
