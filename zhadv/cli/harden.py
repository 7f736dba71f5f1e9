"""`zhadv harden`."""

from collections.abc import Callable
from pathlib import Path

import click

from zhadv.cli import attack_options, options
from zhadv.cli.console import print_json
from zhadv.cli.data_options import columns
from zhadv.cli.train_options import dev_file, out_folder, train_settings
from zhadv.core.harden_settings import HardenSettings
from zhadv.core.source import DataFile
from zhadv.core.train_settings import TrainSettings


def _setting(flags: str, description: str) -> options.Decorator:
    default = getattr(HardenSettings, flags.partition("/")[0][2:].replace("-", "_"))
    return click.option(flags, default=default, show_default=True, help=description)


hardening = options.option_group(
    "hardening",
    HardenSettings,
    [
        _setting("--adversarial/--no-adversarial", "Train on the hardest disguises found."),
        _setting("--traits/--no-traits", "Add each character's sound and glyph features."),
        _setting("--restore/--no-restore", "Put a restorer in front of the model."),
        attack_options.strategies,
        attack_options.protect,
        _setting("--rate", "The share of characters that the check may edit."),
        _setting("--check-rows", "Dev rows that the check attacks. 0 turns the check off."),
        _setting("--query-budget", "The check's queries a row."),
    ],
)


@click.command("harden")
@click.argument("data", type=Path)
@out_folder
@dev_file
@hardening
@train_settings
@columns
@options.device
@options.as_json
def command(
    data: Path,
    out: Path,
    dev: Path | None,
    hardening: HardenSettings,
    settings: TrainSettings,
    columns: Callable[[Path | None], DataFile | None],
    device: str,
    as_json: bool,
) -> None:
    """Train a classifier that resists disguises.

    It is then attacked, beside a plain model with the same settings, to show the difference.
    """
    from rich.console import Console

    from zhadv.api.hardening import harden
    from zhadv.reporting.hardening import comparison

    done = harden(columns(data) or data, out, settings, hardening, columns(dev), device=device)
    if as_json:
        print_json({"measured_on": done.measured_on, "before": done.before, "after": done.after})
    elif done.before and done.after:
        Console(highlight=False).print(comparison(done.before, done.after, done.measured_on))
