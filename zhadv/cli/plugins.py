"""`zhadv plugins`."""

from dataclasses import asdict

import click

from zhadv.cli import options
from zhadv.cli.console import print_json
from zhadv.core.printable import printable


@click.command("plugins")
@options.as_json
def command(as_json: bool) -> None:
    """List every component, and the plugins that failed to load."""
    from zhadv.api.plugins import list_plugins

    found = list_plugins()
    if as_json:
        print_json(asdict(found))
        return
    rows = [("KIND", "NAME", "PROVIDER", "SUMMARY")]
    rows += [(c.kind, c.name, c.provider, c.summary) for c in found.components]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    problems = [f"{failure.provider} failed to load: {failure.error}" for failure in found.failures]
    problems += [
        f"{' and '.join(clash.providers)} both provide the {clash.kind} {clash.name!r}."
        for clash in found.clashes
    ]
    click.echo("\n".join(map(printable, [*lines, "", *problems])).rstrip())
