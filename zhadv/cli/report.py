"""`zhadv report`."""

from pathlib import Path

import click

language = click.option(
    "--lang",
    type=click.Choice(["en", "zh"]),
    default="en",
    show_default=True,
    help="The language of the HTML report.",
)


@click.command("report")
@click.argument("runs", nargs=-1, required=True, type=Path, metavar="RUN...")
@click.option(
    "--out",
    type=Path,
    default="report.html",
    show_default=True,
    metavar="FILE",
    help="An .html page, or the examples as .csv, .tsv or .xlsx.",
)
@language
def command(runs: tuple[Path, ...], out: Path, lang: str) -> None:
    """Turn runs into one offline HTML page, or a spreadsheet.

    A RUN is a run file, or the folder of an audit.
    """
    from zhadv.api.reports import report

    report(runs, out, lang=lang)
