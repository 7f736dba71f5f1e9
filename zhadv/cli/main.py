"""The `zhadv` command: finds the subcommand and turns errors into messages."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from zhadv.core.errors import ZhadvError
from zhadv.core.garbage import THRESHOLDS
from zhadv.core.printable import printable
from zhadv.core.version import VERSION

# Each has a module of its name here that holds a `command`.
COMMANDS = (
    "audit",
    "attack",
    "evaluate",
    "report",
    "rank",
    "train",
    "predict",
    "harden",
    "augment",
    "restore",
    "example",
    "build-dicts",
    "dict",
    "plugins",
)


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"zhadv.cli.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        from zhadv.cli.console import notes_and_progress

        try:
            with notes_and_progress():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `zhadv ... | head` should
        except (ZhadvError, OSError) as error:
            raise BadInput("\n".join(map(printable, str(error).split("\n")))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def cli() -> None:
    """Test and harden a Chinese text classifier that you own or may test."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Redirected output would otherwise take the Windows code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(*THRESHOLDS)
    # Otherwise the interpreter's last act is to scan everything that the command made.
    atexit.register(gc.freeze)
    cli()
