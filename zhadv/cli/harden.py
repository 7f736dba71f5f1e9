"""`zhadv harden`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from zhadv.cli import attack_options, options
from zhadv.cli.config_file import config_file
from zhadv.cli.console import print_json, show
from zhadv.cli.data_options import Columns, columns_with_dev
from zhadv.cli.train_options import dev_file, out_folder, train_settings
from zhadv.cli.victim_options import one_victim, victims_without
from zhadv.core.harden_settings import HardenSettings
from zhadv.core.parts import merged_options
from zhadv.core.train_settings import TrainSettings
from zhadv.core.victim_spec import VictimSpec

_setting = partial(options.setting, HardenSettings)

hardening = options.option_group(
    "hardening",
    lambda **given: HardenSettings(
        **given,
        options=merged_options(options.given_options(), options.given_options(of_victims=True)),
    ),
    [
        click.option(
            "--only-label",
            multiple=True,
            metavar="LABEL",
            help="A class that the model must catch: defend its words, and resist padding. "
            "May repeat.",
        ),
        click.option(
            "--words",
            type=click.Path(exists=True, dir_okay=False),
            help="More words to search for in disguise, one per line.",
        ),
        _setting(
            "--normalize/--no-normalize", bool, "Hide marks and unknown words from the model."
        ),
        _setting("--adversarial/--no-adversarial", bool, "Train on the hardest disguises found."),
        _setting("--traits/--no-traits", bool, "Add each character's sound and glyph features."),
        _setting("--restore/--no-restore", bool, "Put a restorer in front of the model."),
        _setting("--defence", str, "Also put this defence in front of the model.", metavar="NAME"),
        *attack_options.limits,
        click.option(
            "--recipes",
            type=options.comma_list,
            metavar="A,B,...",
            help="The check's attacks.  [default: those of audit]",
        ),
        _setting("--search", str, "One more search for the check.", metavar="NAME"),
        _setting("--rate", float, "The share of characters that the check may edit."),
        _setting("--check-rows", int, "Dev rows that the check attacks. 0 turns the check off."),
        _setting("--query-budget", int, "The check's queries per row, as in audit."),
    ],
)


@click.command("harden")
@click.argument("data", type=Path)
@out_folder
@dev_file
@hardening
@victims_without("defence", "device", "batch_size", "max_length")
@train_settings
@options.component_options
@config_file
@columns_with_dev
@options.device
@options.as_json
def command(
    data: Path,
    out: Path,
    dev: Path | None,
    hardening: HardenSettings,
    victims: list[VictimSpec],
    settings: TrainSettings,
    columns: Columns,
    device: str,
    as_json: bool,
) -> None:
    """Train a classifier that resists disguises.

    It is then audited and compared with --victim, or with a plain model of the same settings.
    """
    from zhadv.api.hardening import harden
    from zhadv.reporting.hardening import comparison

    victim = replace(one_victim(victims), device=device) if victims else None
    rows, dev_rows = columns.of(data), columns.of_second(dev, data)
    done = harden(rows, out, settings, hardening, dev_rows, victim=victim, device=device)
    if as_json:
        about = {"measured_on": done.measured_on, "dev_rows_left_out": done.dev_rows_left_out}
        print_json(about | {"before": done.before, "after": done.after})
    elif done.before and done.after:
        show(comparison(done.before, done.after, done.measured_on))
