"""`zhadv review`."""

import shlex
from pathlib import Path

import click

from zhadv.cli import options
from zhadv.cli.console import print_json, show, show_verdict
from zhadv.core.source import DataFile


@click.command("review")
@click.argument("audit", type=Path)
@click.option(
    "--out", type=Path, metavar="FILE", help="Write the texts to mark, as .xlsx, .csv or .tsv."
)
@click.option(
    "--per-row",
    type=int,
    help="Keep this many texts for each row, the smallest first.  [default: all]",
)
@click.option("--read", type=Path, metavar="FILE", help="Read the marks, and update the audit.")
@click.option("--sheet", metavar="NAME", help="The sheet of --read, by name or position.")
@click.option("--bans", type=Path, metavar="FILE", help="Write the rejected edits, for --bans.")
@click.option(
    "--accepted", type=Path, metavar="FILE", help="Write the accepted texts, for evaluate --pairs."
)
@options.as_json
def command(
    audit: Path,
    out: Path | None,
    per_row: int | None,
    read: Path | None,
    sheet: str | None,
    bans: Path | None,
    accepted: Path | None,
    as_json: bool,
) -> None:
    """Check by hand the texts that broke a model in an AUDIT.

    Write them with --out. In the column meaning_changed, put an x beside each text that no longer
    has its label. Then give the file to --read.
    """
    from zhadv.api.reviewing import read_review, write_review
    from zhadv.reporting.audit_terminal import audit_summary
    from zhadv.reporting.terminal import plain

    if read and not out and per_row is None:
        source = DataFile(read, sheet=sheet)
        summary = read_review(audit, source, bans=bans, accepted=accepted)
        show_verdict(summary, audit_summary, as_json)
    elif out and not (read or sheet or bans or accepted):
        texts = write_review(audit, out, per_row=per_row)
        if as_json:
            print_json({"texts": texts})
        else:
            then = shlex.join(["zhadv", "review", str(audit), "--read", str(out)])
            steps = f"Put an x under meaning_changed where the label no longer holds. Then: {then}"
            show(
                plain(f"{out} has {texts:,} texts. {steps if texts else 'Nothing broke a model.'}")
            )
    else:
        raise click.UsageError(
            "Give --out, perhaps with --per-row; or --read, perhaps with --bans and --accepted."
        )
