"""`zhadv train`."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import click

from zhadv.cli import options
from zhadv.cli.console import print_json
from zhadv.cli.data_options import columns
from zhadv.cli.train_options import dev_file, out_folder, train_settings
from zhadv.core.source import DataFile
from zhadv.core.train_settings import TrainSettings


@click.command("train")
@click.argument("data", type=click.Path(path_type=Path))
@out_folder
@dev_file
@train_settings
@columns
@options.device
@options.as_json
def command(
    data: Path,
    out: Path,
    dev: Path | None,
    settings: TrainSettings,
    columns: Callable[[Path | None], DataFile | None],
    device: str,
    as_json: bool,
) -> None:
    """Train a classifier on labelled DATA."""
    from zhadv.api.training import train

    trained = train(columns(data) or data, out, settings, columns(dev), device=device)
    if as_json:
        about = {
            "model": settings.model,
            "training_rows": trained.training_rows,
            "measured_on": trained.measured_on,
        }
        print_json(about | asdict(trained.quality))
    else:
        from zhadv.reporting.training import print_quality

        print_quality(trained.quality, trained.measured_on)
