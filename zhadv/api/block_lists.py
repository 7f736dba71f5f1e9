"""Audits a block list word by word, with no labelled rows."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from zhadv.auditing.block_lists.lists import is_block_list, require_block_list
from zhadv.auditing.block_lists.results import BlockListSummary
from zhadv.auditing.block_lists.run import run_block_list_audit
from zhadv.auditing.folder import AuditFolder
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.garbage import collecting_rarely
from zhadv.core.source import Source
from zhadv.data.dataset import open_dataset
from zhadv.execution.victims import VictimLike
from zhadv.plugins.strategies import declared_strategies
from zhadv.reporting.block_lists import write_block_list_page
from zhadv.reporting.wording import Wording

logger = logging.getLogger("zhadv")

#: The settings of searches, which this audit does not run.
UNUSED = ("rate", "rates", "unit", "recipes", "search", "query_budget", "survivor_budget")


@collecting_rarely()
def audit_block_list(
    victims: VictimLike | Sequence[VictimLike],
    out: PathLike,
    settings: AuditSettings | None = None,
    *,
    messages: Source | None = None,
    lang: str | None = "en",
    command: str | None = None,
) -> BlockListSummary:
    """Find, for each word of a block list, the disguises that get through each victim.

    Args:
        victims: At least one is a list, such as "keywords:words.txt" or "matcher:words.txt".
            Any other must answer "allow" or "block".
        settings: `fail_under` is the least share of the disguises to catch, and `rows_per_class`
            the most words to test. `seed`, `total_queries` and the limits on edits apply too.
        messages: Texts that the list catches. They need no labels.
        out, lang, command: As in `audit`.

    Returns what `summary.json` holds.

    Example:
        summary = audit_block_list(["keywords:words.txt", "matcher:words.txt"], "audit")
        [victim["disguises"]["recall"] for victim in summary["victims"]]
    """
    settings, folder = settings or AuditSettings(), AuditFolder(out)
    audited: list[Any] = list(victims) if isinstance(victims, list | tuple) else [victims]
    require_block_list(audited)
    if settings.fpr is not None:
        raise ZhadvError("--fpr needs labelled rows. `zhadv match` counts the hits on clean text.")
    for field in fields(settings):
        if field.name in UNUSED and getattr(settings, field.name) != field.default:
            logger.warning("An audit by word does not use --%s.", field.name.replace("_", "-"))
    write_report: Callable[..., None] = lambda _: None  # noqa: E731
    if lang is not None:
        strategies = declared_strategies() | declared_strategies(settings.strategies)
        write_report = partial(write_block_list_page, folder.report, say=Wording(lang, strategies))
    dataset = None if messages is None else open_dataset(messages, labelled=False)
    summary = run_block_list_audit(audited, dataset, settings, folder, write_report, command)
    if lang is not None:
        logger.info("The report is %s.", folder.report)
    return summary


def is_audit_by_word(data: Source, victims: Sequence[VictimLike]) -> bool:
    """Whether some victim is a block list, and `data` has no labels."""
    if not any(map(is_block_list, victims)):
        return False
    return all(row.label is None for row in open_dataset(data, labelled=False).rows())
