"""Attacks a sample of the rows in every way, and gives one verdict."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from zhadv.auditing.findings import Findings
from zhadv.auditing.folder import AuditFolder
from zhadv.auditing.results import AuditSummary
from zhadv.auditing.run import run_audit
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike
from zhadv.core.garbage import collecting_rarely
from zhadv.core.source import Source
from zhadv.data.dataset import open_dataset
from zhadv.execution.job import plan_job
from zhadv.execution.runner import open_runner
from zhadv.execution.victims import VictimLike
from zhadv.plugins.strategies import declared_strategies
from zhadv.reporting.page import write_page
from zhadv.reporting.wording import LANGUAGES, Wording

logger = logging.getLogger("zhadv")


@collecting_rarely()
def audit(
    data: Source,
    victims: VictimLike | Sequence[VictimLike],
    out: PathLike,
    settings: AuditSettings | None = None,
    *,
    train: Source | bool = True,
    baseline: PathLike | None = None,
    lang: str | None = "en",
    resume: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "auto",
    command: str | None = None,
) -> AuditSummary:
    """Audit one victim or several on the labelled rows of `data`.

    Args:
        out: The folder to write, which `resume` continues.
        settings: The attacks, the sample and the gate.
        baseline: An earlier audit's folder. A victim fails if it does worse on the same rows.
        lang: The report's language, "en" or "zh". With None, no report is written.
        train, workers, scheduler, device, command: As in `attack`.

    Returns what `summary.json` holds.

    Example:
        audit("test.csv", "model", "audit", AuditSettings(fail_under=0.8))["verdict"]
    """
    settings, folder = settings or AuditSettings(), AuditFolder(out)
    if lang is not None and lang not in LANGUAGES:
        raise unknown_name("language", lang, LANGUAGES)

    def write_report(findings: Sequence[Findings], summary: AuditSummary) -> None:
        if lang is not None:
            strategies = declared_strategies() | declared_strategies(settings.strategies)
            write_page(folder.report, findings, summary, Wording(lang, strategies))

    audited: list[Any] = list(victims) if isinstance(victims, list | tuple) else [victims]
    if not audited:
        raise ZhadvError("An audit needs a victim.")
    dataset = open_dataset(data)
    # With no seed, since a lucky choice of padding would move all rows at once, like a real drop.
    shared = settings.attack(only_label=settings.only_label)
    job, context = plan_job(data, dataset, shared, audited, train, device)
    context = replace(context, classes=job.classes)  # every class is attacked, gated or not
    runner = partial(open_runner, context=context, workers=workers, scheduler=scheduler)
    options: dict[str, Any] = {"baseline": baseline, "resume": resume, "command": command}
    summary = run_audit(runner, job, dataset, settings, folder, write_report, lang=lang, **options)
    if lang is not None:
        logger.info("The report is %s.", folder.report)
    return summary
