"""`zhadv restore`."""

from collections.abc import Callable
from pathlib import Path

import click

from zhadv.cli.data_options import columns
from zhadv.cli.options import device, out_file
from zhadv.core.source import DataFile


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
    "--masked-lm",
    metavar="MODEL",
    help="A Hugging Face masked LM that checks each character. More accurate, and far slower.",
)
@columns
@device
def command(
    data: Path,
    out: Path | None,
    train: Path | None,
    masked_lm: str | None,
    columns: Callable[[Path], DataFile],
    device: str,
) -> None:
    """Undo the disguises in each row, and list the edits.

    Neither file needs labels. Traditional characters become simplified ones.
    """
    from zhadv.api.restoring import write_restorations

    corpus = columns(train) if train else None
    write_restorations(columns(data), out, train=corpus, masked_lm=masked_lm, device=device)
