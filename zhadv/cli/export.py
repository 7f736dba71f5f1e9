"""`zhadv export`."""

import shlex
from dataclasses import asdict
from pathlib import Path

import click

from zhadv.cli.console import print_json
from zhadv.cli.data_options import Columns, columns
from zhadv.cli.options import as_json


@click.command("export")
@click.argument("model", type=str)
@click.option(
    "--name", required=True, metavar="PACKAGE", help="The name to install and import it by."
)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write.")
@click.option(
    "--version", default="1.0.0", show_default=True, metavar="TEXT", help="The package's version."
)
@click.option(
    "--check",
    type=Path,
    metavar="FILE",
    help="Your own texts to compare the answers on, beside the built-in ones.",
)
@columns
@as_json
def command(
    model: str,
    name: str,
    out: Path,
    version: str,
    check: Path | None,
    columns: Columns,
    as_json: bool,
) -> None:
    """Turn MODEL into a package that needs neither zhadv nor torch.

    MODEL is the folder of a trained or hardened model, a restorer or a matcher. The package is
    written only if it answers as the original does.
    """
    from zhadv.api.exporting import export

    done = export(model, name, out, version=version, check=columns.of_optional(check))
    if as_json:
        print_json(asdict(done) | {"folder": str(out)})
        return
    # Without a separator, pip would seek a package of that name in its index.
    place = shlex.quote(out.as_posix() if out.is_absolute() else f"./{out.as_posix()}")
    gap = done.largest_difference
    agreement = f"scores are within {gap:.1g} of" if gap else "answers are the same as"
    click.echo(
        f"Wrote {name}, {done.summary} of {done.size_in_bytes / 1e6:.1f} MB.\n"
        f"On {done.checked_texts:,} texts, its {agreement} the original's.\n"
        f"It needs {', '.join(done.requirements)}.\n"
        f"Install it with: pip install {place}"
    )
