"""Hands an audit's successes to a person as a spreadsheet, and reads the marks back."""

import logging
from pathlib import Path

from zhadv.auditing.findings import Findings, read_audit, summarise
from zhadv.auditing.folder import AuditFolder
from zhadv.auditing.results import AuditSummary
from zhadv.auditing.review import (
    COLUMNS,
    as_pair,
    bans_from,
    distinct_successes,
    read_marks,
    sheet_rows,
)
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike, refuse_to_overwrite, sole_writer
from zhadv.core.source import DataFile
from zhadv.data.formats import open_table
from zhadv.data.output import TABULAR, write_table
from zhadv.plugins.strategies import declared_strategies
from zhadv.reporting.wording import Wording

logger = logging.getLogger("zhadv")


def write_review(audit: PathLike, out: PathLike, *, per_row: int | None = None) -> int:
    """Write each distinct text that broke a victim, for a person to mark. Returns their count.

    Args:
        audit: A finished audit's folder.
        out: A new .xlsx, .csv or .tsv file. Earlier marks are filled in.
        per_row: The most texts for each row, the smallest changes first. By default, all.

    Example:
        write_review("audit", "review.xlsx", per_row=1)
    """
    folder, out = _audit_folder(audit), _table_path("--out", out)
    if per_row is not None and per_row < 1:
        raise ZhadvError(f"--per-row must be at least 1, not {per_row}.")
    if out.is_file():
        raise ZhadvError(f"{out} exists, and may hold marks. Delete it, or choose another name.")
    rows = list(sheet_rows(distinct_successes(read_audit(folder)), folder.marks, per_row))
    cells = ([row[name] for name in COLUMNS] for row in rows)
    write_table(out, [list(COLUMNS), *cells], widths=list(COLUMNS.values()))
    return len(rows)


def read_review(
    audit: PathLike,
    sheet: DataFile | PathLike,
    *,
    bans: PathLike | None = None,
    accepted: PathLike | None = None,
) -> AuditSummary:
    """Take in a marked sheet, and write the audit's summary and report again.

    Args:
        audit: The folder that the sheet was written from.
        sheet: Its rows with a mark in `meaning_changed` are rejected, and its others accepted.
        bans: A table to write the rejected edits to, with those that the audit had banned.
        accepted: A table to write the accepted texts to, as pairs for `evaluate`.

    Returns what `summary.json` now holds.

    Example:
        read_review("audit", "review.xlsx", bans="bans.csv")["victims"][0]["review"]
    """
    folder, source = _audit_folder(audit), sheet if isinstance(sheet, DataFile) else DataFile(sheet)
    outputs = {"--bans": bans, "--accepted": accepted}
    paths = [_table_path(option, path) for option, path in outputs.items() if path is not None]
    for path in paths:
        refuse_to_overwrite(path, [source.path])
    if len({path.resolve() for path in paths}) < len(paths):
        raise ZhadvError("--bans and --accepted name the same file.")
    marks = read_marks(open_table(source))
    with sole_writer(folder.path):
        records = {key: s.record for key, s in distinct_successes(read_audit(folder)).items()}
        if not (known := marks.keys() & records.keys()):
            raise ZhadvError(f"No text of {source.path} is from the audit in {folder.path}.")
        if unknown := len(marks) - len(known):
            logger.warning("%d texts of %s are not from this audit.", unknown, source.path)
        if not any(marks.values()):
            logger.warning("No row is marked, so all are accepted. Colours are not read as marks.")
        marks = folder.marks | marks
        kept, dropped = (
            [record for key, record in records.items() if marks.get(key) is changed]
            for changed in (False, True)
        )
        if bans is not None:
            earlier = map(tuple, folder.identity["settings"].get("bans") or ())
            listed = dict.fromkeys([*earlier, *bans_from(dropped, kept)])
            write_table(Path(bans), [("text", "disguised"), *listed])
        if accepted is not None:
            pairs = (as_pair(record).values() for record in kept)
            write_table(Path(accepted), [("label", "text", "disguised"), *pairs])
        folder.keep_marks(marks)
        return _written_again(folder, read_audit(folder))


def _written_again(folder: AuditFolder, findings: list[Findings]) -> AuditSummary:
    summary = summarise(findings)
    if folder.report.exists():
        from zhadv.reporting.page import write_page

        lang = findings[0].meta["audit"].get("lang") or "en"
        write_page(folder.report, findings, summary, Wording(lang, declared_strategies()))
    folder.finish(summary)
    return summary


def _audit_folder(path: PathLike) -> AuditFolder:
    if not Path(path).is_dir():
        raise ZhadvError(f"{path} is not a folder. Name the --out of an audit.")
    return AuditFolder(path)


def _table_path(option: str, path: PathLike) -> Path:
    if (suffix := Path(path).suffix.lower()) not in TABULAR:
        raise ZhadvError(f"{option}: {unknown_name('format', suffix, TABULAR)}")
    return Path(path)
