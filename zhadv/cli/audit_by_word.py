"""`zhadv audit`, for a block list with no labelled rows."""

import logging
from pathlib import Path

import click

from zhadv.cli.command_line import command_line
from zhadv.cli.console import show_verdict
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.source import DataFile
from zhadv.core.victim_spec import VictimSpec


def audit_by_word(
    messages: DataFile | None,
    victims: list[VictimSpec],
    out: Path,
    settings: AuditSettings,
    lang: str,
    as_json: bool,
) -> None:
    from zhadv.api.block_lists import audit_block_list
    from zhadv.reporting.block_lists import block_list_summary

    given = click.get_current_context().params
    if given["baseline"]:
        raise ZhadvError(
            "--baseline needs labelled rows. To compare two lists, give --victim for each."
        )
    for name in filter(given.get, ("train", "resume", "scheduler")):
        logging.getLogger("zhadv").warning("An audit by word does not use --%s.", name)
    summary = audit_block_list(
        victims, out, settings, messages=messages, lang=lang, command=command_line(victims)
    )
    show_verdict(summary, block_list_summary, as_json)
