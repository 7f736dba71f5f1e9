"""Turns finished runs into a page or a spreadsheet."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zhadv.auditing.findings import gather, summarise
from zhadv.auditing.folder import AuditFolder
from zhadv.auditing.results import AuditSummary
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike, refuse_to_overwrite
from zhadv.data.output import write_records
from zhadv.data.run_file import RunFile, read_meta
from zhadv.plugins.strategies import declared_strategies
from zhadv.reporting.examples import example_rows
from zhadv.reporting.wording import Wording

logger = logging.getLogger("zhadv")

PAGES, TABLES = (".html", ".htm"), (".csv", ".tsv", ".xlsx")


def report(runs: PathLike | Sequence[PathLike], out: PathLike, *, lang: str = "en") -> AuditSummary:
    """Write run files, or audits' folders, as the page or table that `out`'s suffix names.

    Returns the figures, in the form of an audit's `summary.json`.

    Example:
        report(["audit", "audit-restored"], "report.html", lang="zh")
    """
    out, wording = Path(out), Wording(lang, declared_strategies())
    if out.suffix.lower() not in (*PAGES, *TABLES):
        raise ZhadvError(f"--out: {unknown_name('format', out.suffix, (*PAGES, *TABLES))}")
    named = [runs] if isinstance(runs, str) or not isinstance(runs, Sequence) else runs
    if len(named) == 1 and out.suffix.lower() in PAGES and AuditFolder(named[0]).is_by_word:
        return _redraw_block_list(AuditFolder(named[0]), out, wording)
    paths: dict[Path, Path] = {}
    for path in map(Path, named):
        for run in AuditFolder(path).finished_runs() if path.is_dir() else [path]:
            paths.setdefault(run.resolve(), run)
    if not paths:
        raise ZhadvError("There are no runs to report on.")
    refuse_to_overwrite(out, paths)
    findings = gather(map(RunFile, paths.values()))
    summary = summarise(findings)
    if out.suffix.lower() in TABLES:
        write_records(out, example_rows(findings))
    else:
        from zhadv.reporting.page import write_page

        write_page(out, findings, summary, wording)
    logger.info("The report is %s.", out)
    return summary


def _redraw_block_list(folder: AuditFolder, out: Path, wording: Wording) -> Any:
    """An audit by word has no runs. Its summary holds all that its page shows."""
    from zhadv.reporting.block_lists import write_block_list_page

    summary: Any = read_meta(folder.summary)
    write_block_list_page(out, summary, wording)
    logger.info("The report is %s.", out)
    return summary
