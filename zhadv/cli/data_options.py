"""The options that say where a data file keeps its texts and labels."""

from pathlib import Path
from typing import Any

import click

from zhadv.cli.options import comma_list, option_group
from zhadv.core.source import DataFile


def _label_columns(value: str) -> str | tuple[str, ...]:
    return comma_list(value) if "," in value or "，" in value else value


class Columns:
    """The column options, which apply to every data file that a command reads."""

    def __init__(self, **given: Any) -> None:
        self._given = given

    def of(self, path: Path) -> DataFile:
        return DataFile(path, **self._given)

    def of_optional(self, path: Path | None) -> DataFile | None:
        return None if path is None else self.of(path)


columns = option_group(
    "columns",
    Columns,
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
