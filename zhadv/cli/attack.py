"""`zhadv attack`."""

import sys
from pathlib import Path

import click

from zhadv.cli import attack_options, options
from zhadv.cli.command_line import command_line
from zhadv.cli.config_file import config_file
from zhadv.cli.console import print_json, show
from zhadv.cli.data_options import Columns, columns_with_train
from zhadv.cli.victim_options import one_victim, victims
from zhadv.core.settings import AttackSettings
from zhadv.core.victim_spec import VictimSpec


@click.command("attack")
@click.argument("data", required=False, type=Path)
@options.train
@options.no_train
@attack_options.settings
@click.option("--limit", type=click.IntRange(min=1), help="Attack only the first rows.")
@click.option("--out", type=Path, metavar="FILE", help="The run file to write.")
@click.option("--resume", is_flag=True, help="Continue the unfinished run at --out.")
@options.workers
@options.scheduler
@options.as_json
@options.component_options
@config_file
@columns_with_train
@victims
def command(
    data: Path | None,
    train: Path | None,
    no_train: bool,
    settings: AttackSettings,
    limit: int | None,
    out: Path | None,
    resume: bool,
    workers: int,
    scheduler: str | None,
    as_json: bool,
    columns: Columns,
    victims: list[VictimSpec],
) -> None:
    """Disguise the rows of DATA, and record how a victim answers.

    Without DATA, it runs on the bundled example. Without --out, the records go to standard
    output when that is redirected.
    """
    from zhadv.api.attacking import attack
    from zhadv.data.run_file import record_line
    from zhadv.reporting.terminal import run_summary

    streaming = out is None and not as_json and not sys.stdout.isatty()
    run = attack(
        columns.of_optional(data),
        settings,
        victim=one_victim(victims) if victims else None,
        train=columns.training(train, no_train, data),
        out=out,
        resume=resume,
        limit=limit,
        workers=workers,
        scheduler=scheduler,
        device=click.get_current_context().params["device"],
        on_record=lambda record: streaming and sys.stdout.write(record_line(record)),
        command=command_line(victims),
    )
    if as_json:
        print_json(run.summary)
    else:
        show(run_summary(run.summary), stderr=streaming)
        if out is None and not streaming:
            click.echo("\nAdd --out run.jsonl to keep every row.", err=True)
    if run.summary["errors"]:
        sys.exit(1)
