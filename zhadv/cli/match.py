"""`zhadv match`."""

from pathlib import Path
from typing import Any

import click

from zhadv.cli.attack_options import pairs
from zhadv.cli.data_options import Columns, columns_with_train
from zhadv.cli.options import out_file


@click.command("match")
@click.argument("data", type=Path, required=False)
@click.option(
    "--words",
    type=Path,
    required=True,
    metavar="FILE",
    help="The block list, with one word per line; or the folder of a saved matcher.",
)
@out_file
@click.option(
    "--train",
    type=Path,
    metavar="FILE",
    help="Clean texts of the same kind, to learn what is ordinary.",
)
@pairs
@click.option(
    "--allow",
    type=Path,
    metavar="FILE",
    help="Phrases inside which nothing is reported. One per line.",
)
@click.option(
    "--threshold",
    type=float,
    metavar="SCORE",
    help="The minimum score to report. A lower value finds more, and 1 is an exact match.  "
    "[default: 0.5]",
)
@click.option(
    "--save", type=Path, metavar="DIR", help="Save the matcher. DATA may then be left out."
)
@columns_with_train
def command(
    data: Path | None,
    words: Path,
    out: Path | None,
    train: Path | None,
    save: Path | None,
    columns: Columns,
    **options: Any,
) -> None:
    """Find a block list's words in each row, however they are disguised.

    Neither DATA nor --train needs labels.
    """
    from zhadv.api.matching import open_matcher, write_matches

    if data is None and (out or not save):
        raise click.UsageError("Give DATA to match, or --save DIR alone.")
    options["train"] = columns.of_second(train, data)
    if save is not None:
        open_matcher(words, **options).save(save)
    if data is not None:
        write_matches(columns.of(data), words, out, **options)
