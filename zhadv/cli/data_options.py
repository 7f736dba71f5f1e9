"""The options that say where a data file keeps its texts and labels."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from zhadv.cli.options import comma_list, option_group
from zhadv.core.source import DataFile


def _label_columns(value: str) -> str | tuple[str, ...]:
    return comma_list(value) if "," in value or "，" in value else value


def _describe_files(**given: Any) -> Callable[[Path | None], DataFile | None]:
    return lambda path: None if path is None else DataFile(path, **given)


columns = option_group(
    "columns",
    _describe_files,
    [
        click.option(
            "--text-column",
            metavar="NAME",
            help="The column of texts, by name or position. Usual names are found unaided.",
        ),
        click.option(
            "--label-column",
            metavar="NAME",
            type=_label_columns,
            help="The column of labels. For multi-label data, 'a,b,c' names a 0/1 column a "
            "label, and 'tags,' names a column of lists.",
        ),
        click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or position."),
    ],
)
