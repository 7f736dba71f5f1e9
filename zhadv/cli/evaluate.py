"""`zhadv evaluate`."""

import sys
from pathlib import Path

import click

from zhadv.cli import options
from zhadv.cli.console import print_json, show
from zhadv.cli.data_options import Columns, columns
from zhadv.cli.victim_options import victims
from zhadv.core.victim_spec import VictimSpec


@click.command("evaluate")
@click.argument("run", type=Path, required=False)
@click.argument("more_victims", nargs=-1, metavar="[SPEC]...")
@click.option(
    "--pairs",
    type=Path,
    metavar="FILE",
    help="Real disguises to score, in the columns text, disguised and optionally label.",
)
@click.option(
    "--fail-under",
    type=float,
    metavar="RECALL",
    help="Exit 1 unless every class keeps this recall, from 0 to 1, on the disguised texts.",
)
@click.option(
    "--only-label",
    multiple=True,
    metavar="LABEL",
    help="A class to gate on. If there is one, pairs with no label have it. May repeat.",
)
@click.option("--wmd", is_flag=True, help="Measure word mover's distance.")
@click.option("--vectors", type=Path, metavar="FILE", help="A word2vec file for --wmd.")
@click.option(
    "--train", type=Path, metavar="FILE", help="Rows that --wmd or --defence learns from."
)
@options.as_json
@options.component_options
@columns
@victims
def command(
    run: Path | None,
    more_victims: tuple[str, ...],
    pairs: Path | None,
    fail_under: float | None,
    only_label: tuple[str, ...],
    wmd: bool,
    vectors: Path | None,
    train: Path | None,
    as_json: bool,
    columns: Columns,
    victims: list[VictimSpec],
) -> None:
    """Score a finished RUN, or your real disguises, against any victims.

    Name several by repeating --victim or, after a RUN, as --victim A B.
    """
    from zhadv.api.distance import measure_wmd
    from zhadv.api.evaluation import evaluate
    from zhadv.reporting.audit_terminal import evaluation_summary

    if not run and (wmd or not pairs):
        raise click.UsageError("Give a RUN." if wmd else "Give a RUN, --pairs, or both.")
    if not victims and (more_victims or pairs or fail_under is not None or not wmd):
        raise click.UsageError("Give --victim." if wmd or pairs else "Give --victim or --wmd.")
    corpus, summaries = columns.of_optional(train), []
    if victims:
        summaries = evaluate(
            run,
            victims,
            train=corpus,
            pairs=pairs if train or not pairs else columns.of(pairs),
            fail_under=fail_under,
            only_label=only_label,
        )
    distance = measure_wmd(run, vectors=vectors, train=corpus) if run and wmd else None
    if as_json:
        gates = None if fail_under is None else all(summary["passed"] for summary in summaries)
        print_json({"victims": summaries, "wmd": distance, "passed": gates})
    else:
        for summary in summaries:
            show(evaluation_summary(summary, has_run=run is not None))
        if distance and distance["rows"]:
            show(f"WMD {distance['mean']:.3f}, over {distance['rows']} edited rows")
    if any(summary["errors"] or summary["passed"] is False for summary in summaries):
        sys.exit(1)
