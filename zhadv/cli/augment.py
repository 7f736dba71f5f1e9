"""`zhadv augment`."""

from pathlib import Path

import click

from zhadv.cli import attack_options, options
from zhadv.cli.config_file import config_file
from zhadv.cli.data_options import Columns, columns
from zhadv.core.settings import AttackSettings

_SETTINGS = [*attack_options.limits, attack_options.unit, attack_options.rate, attack_options.seed]


@click.command("augment")
@click.argument("data", type=Path)
@click.option(
    "--out", type=Path, metavar="FILE", help="Where to write.  [default: standard output]"
)
@click.option("-n", "--variants", default=3, show_default=True, help="Distinct variants per row.")
@click.option("--keep-original", is_flag=True, help="Write each row before its variants.")
@options.option_group("settings", options.with_options(AttackSettings), _SETTINGS)
@options.component_options
@config_file
@columns
def command(
    data: Path,
    out: Path | None,
    variants: int,
    keep_original: bool,
    settings: AttackSettings,
    columns: Columns,
) -> None:
    """Write disguised variants of each row, to train on.

    They keep DATA's format and its other columns. Labels are optional.
    """
    from zhadv.api.augmenting import write_augmented

    source = columns.of(data)
    write_augmented(source, out, settings, variants=variants, keep_original=keep_original)
