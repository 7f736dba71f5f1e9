"""`zhadv evaluate`."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from zhadv.cli import options
from zhadv.cli.console import print_json
from zhadv.cli.data_options import columns
from zhadv.cli.victim_options import victims
from zhadv.core.source import DataFile
from zhadv.core.victim_spec import VictimSpec


@click.command("evaluate")
@click.argument("run", type=Path)
@click.argument("more_victims", nargs=-1, metavar="[SPEC]...")
@click.option("--wmd", is_flag=True, help="Measure word mover's distance.")
@click.option("--vectors", type=Path, metavar="FILE", help="A word2vec file for --wmd.")
@click.option(
    "--train", type=Path, metavar="FILE", help="Rows that --wmd or --defence learns from."
)
@options.as_json
@columns
@victims
def command(
    run: Path,
    more_victims: tuple[str, ...],
    wmd: bool,
    vectors: Path | None,
    train: Path | None,
    as_json: bool,
    columns: Callable[[Path | None], DataFile | None],
    victims: list[VictimSpec],
) -> None:
    """Score a finished RUN against any victims.

    Name several as --victim A B, or by repeating --victim.
    """
    from dataclasses import replace

    from rich.console import Console

    from zhadv.api.evaluation import evaluate, measure_wmd
    from zhadv.reporting.terminal import plain, run_summary

    if not victims and (more_victims or not wmd):
        raise click.UsageError("Give --victim or --wmd.")
    victims += [replace(victims[0], spec=spec) for spec in more_victims]
    summaries = evaluate(run, victims, train=columns(train)) if victims else []
    distance = measure_wmd(run, vectors=vectors, train=columns(train)) if wmd else None
    if as_json:
        print_json({"victims": summaries, "wmd": distance})
    else:
        console = Console(highlight=False)
        for summary in summaries:
            console.rule(plain(summary["victim"]))
            console.print(run_summary(summary))
        if distance and distance["rows"]:
            console.print(f"WMD {distance['mean']:.3f}, over {distance['rows']} edited rows")
    if any(summary["errors"] for summary in summaries):
        sys.exit(1)
