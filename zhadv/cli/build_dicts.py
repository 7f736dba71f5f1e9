"""`zhadv build-dicts`."""

from pathlib import Path

import click

from zhadv.cli import options
from zhadv.cli.console import print_json
from zhadv.core.printable import printable


@click.command("build-dicts")
@click.option(
    "--entries",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own entries to add and ban. They replace your earlier entries.",
)
@click.option("--forget-entries", is_flag=True, help="Remove the entries given earlier.")
@options.as_json
def command(entries: Path | None, forget_entries: bool, as_json: bool) -> None:
    """Compile the dictionary, offline.

    Other commands also build it when it is missing or out of date.
    """
    from contextlib import closing

    from zhadv.plugins.dictionary import build_dictionary

    with closing(build_dictionary(entries, forget_entries=forget_entries)) as dictionary:
        path, tables, failures = dictionary.path, dictionary.tables, dictionary.failures
        banned = len(dictionary.banned)
    if as_json:
        described = {
            name: table._asdict() | {"sources": [source._asdict() for source in table.sources]}
            for name, table in tables.items()
        }
        print_json({"path": str(path), "tables": described, "banned": banned, "failed": failures})
        return
    for name, table in tables.items():
        click.echo(f"{printable(name):<14}{table.entries:>9,} entries")
    if banned:
        click.echo(f"{'banned':<14}{banned:>9,} entries")
    click.echo("\nSources")
    for source in dict.fromkeys(s for table in tables.values() for s in table.sources):
        click.echo(printable(f"  {source.name:<26} {source.version:<8} {source.licence}".rstrip()))
    click.echo(f"\nWrote {printable(str(path))}")
