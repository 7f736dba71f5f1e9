"""`zhadv example`."""

from pathlib import Path

import click


@click.command("example")
@click.argument("folder", type=Path, default=".")
def command(folder: Path) -> None:
    """Write the bundled example as train.csv and test.csv."""
    from zhadv.api.examples import write_example

    train, test = write_example(folder)
    click.echo(f"Wrote {train} and {test}. Their texts are model-written.", err=True)
