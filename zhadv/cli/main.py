"""The `zhadv` command: finds the subcommand and turns errors into messages."""

import atexit
import gc
import io
import os
import sys
import traceback
from importlib import import_module
from typing import Any, NoReturn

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
    "review",
    "rank",
    "train",
    "predict",
    "harden",
    "augment",
    "restore",
    "match",
    "export",
    "example",
    "build-dicts",
    "dict",
    "plugins",
)


# Code 1 is for a command that finished with a bad result, such as a failed gate. Python and click
# also use it for a crash, an interruption and a closed pipe, so these get codes of their own.
EXIT_BAD_INPUT = 2
EXIT_CRASH = 3
EXIT_INTERRUPTED = 130  # as a shell reports SIGINT
EXIT_CLOSED_PIPE = 141  # as a shell reports SIGPIPE


class BadInput(click.ClickException):
    exit_code = EXIT_BAD_INPUT


def _crash(error: BaseException) -> NoReturn:
    traceback.print_exception(error)
    click.echo("zhadv crashed, so there is no result. Please report the lines above.", err=True)
    sys.exit(EXIT_CRASH)


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        try:
            # On Windows click would expand ${NAME}, and the key itself would then be stored.
            return super().main(*args, **{"windows_expand_args": False, **options})
        except SystemExit as ending:
            if isinstance(ending.__context__, BrokenPipeError):  # rich exits with 1 for it
                sys.exit(EXIT_CLOSED_PIPE)
            if not isinstance(ending.code, int | None):  # a library called sys.exit("message")
                _crash(ending)
            raise
        except BaseException as error:  # A panic in a Rust library is no `Exception`.
            _crash(error)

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
            # `zhadv ... | head` should end quietly, so Python's last flush must not fail too.
            if (stream := sys.__stdout__) and sys.stdout is stream:
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            ctx.exit(EXIT_CLOSED_PIPE)
        except EOFError as error:  # click would take it for the user's Ctrl-D
            _crash(error)
        except (ZhadvError, OSError) as error:
            raise BadInput("\n".join(map(printable, str(error).split("\n")))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(EXIT_INTERRUPTED)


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
