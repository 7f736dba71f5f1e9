"""Results on standard output; notes and progress on standard error."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import click

from zhadv.core.printable import printable
from zhadv.core.progress import Advance, showing_progress

SECONDS_BETWEEN_LOG_LINES = 5


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def show(renderable: object, *, stderr: bool = False) -> None:
    from rich.console import Console

    Console(stderr=stderr, highlight=False).print(renderable)


def show_verdict(summary: Mapping[str, Any], draw: Callable[[Any], object], as_json: bool) -> None:
    """Print an audit's result, and exit 1 if it did not pass or a victim gave errors."""
    if as_json:
        print_json(summary)
    else:
        show(draw(summary))
    if summary["passed"] is False or any(victim["errors"] for victim in summary["victims"]):
        sys.exit(1)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


@contextmanager
def _bar(description: str, total: int) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def _lines(description: str, total: int) -> Iterator[Advance]:
    started = printed = time.monotonic()
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, printed
        done += steps
        now = time.monotonic()
        if done and now - printed >= SECONDS_BETWEEN_LOG_LINES:
            printed = now
            left = timedelta(seconds=round((now - started) * max(total - done, 0) / done))
            click.echo(f"{printable(description)}: {done}/{total}, {left} left", err=True)

    yield advance


@contextmanager
def notes_and_progress() -> Iterator[None]:
    logger = logging.getLogger("zhadv")
    handler = _Notes()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        with showing_progress(_bar if sys.stderr.isatty() else _lines):
            yield
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
