"""`zhadv restore`."""

from pathlib import Path
from typing import Any

import click

from zhadv.cli.attack_options import pairs, protect
from zhadv.cli.data_options import Columns, columns_with_train
from zhadv.cli.options import device, out_file


@click.command("restore")
@click.argument("data", type=Path)
@out_file
@click.option(
    "--train",
    type=Path,
    metavar="FILE",
    help="Clean texts of the same kind, to learn wording from.",
)
@click.option(
    "--words",
    type=Path,
    metavar="FILE",
    help="Words to search for in disguise, and never to change. One per line.",
)
@pairs
@protect
@click.option(
    "--masked-lm",
    metavar="MODEL",
    help="A Hugging Face masked LM that checks each character. More accurate, and far slower.",
)
@columns_with_train
@device
def command(
    data: Path, out: Path | None, train: Path | None, columns: Columns, **options: Any
) -> None:
    """Undo the disguises in each row, and list the edits.

    DATA and --train need no labels. Traditional characters become simplified ones.
    """
    from zhadv.api.restoring import write_restorations

    corpus = columns.of_second(train, data)
    write_restorations(columns.of(data), out, train=corpus, **options)
