"""`zhadv dict`."""

import click

from zhadv.cli import options
from zhadv.cli.console import print_json
from zhadv.core.printable import printable


@click.command("dict")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.as_json
def command(texts: tuple[str, ...], as_json: bool) -> None:
    """List the disguises of a character or word, closest first."""
    from zhadv.api.disguises import look_up

    found = look_up(texts)
    if as_json:
        print_json({text: [*map(vars, disguises)] for text, disguises in found.items()})
        return
    for text, disguises in found.items():
        click.echo(printable(text) + ("" if disguises else "  (no candidates)"))
        for disguise in disguises:
            strategies = ", ".join((disguise.strategy, *disguise.also))
            line = f"  {disguise.closeness:.2f}  {disguise.candidate}  ({strategies})"
            click.echo(printable(line))
