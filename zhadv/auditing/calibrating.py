"""`--fpr`: gives each victim the cut-off at which it flags a set share of harmless rows."""

import heapq
import math
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import replace

import numpy as np

from zhadv.auditing.folder import AuditFolder, write_side_file
from zhadv.auditing.keys import key_of
from zhadv.auditing.results import Calibration
from zhadv.auditing.sample import FEWEST_ROWS_PER_CLASS, Sample
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.rows import Row, has_any
from zhadv.core.victim import Answer
from zhadv.data.run_file import read_meta
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.engine.answers.score_reading import DEFAULT_CUTOFF
from zhadv.execution.job import Job
from zhadv.execution.local import LocalRunner
from zhadv.execution.query_cache import QueryCache
from zhadv.execution.victims import is_live, victim_spec

# The cut-off rests on about this many false positives, which fixes their rate to within a quarter.
FALSE_POSITIVES_WANTED = 20
# How far above a harmless score the cut-off lies, as a share of that score's distance from 0 or 1.
# It is wider than the rounding that differs from batch to batch inside a model.
MARGIN = 1e-3
SMALLEST_MARGIN = 1e-12


def harmless_rows(
    rows: Iterable[Row], sample: Sample, gated: Sequence[str], fpr: float
) -> tuple[list[str], Sample]:
    """Texts of the other classes to choose cut-offs on, and the sample without them.

    They are drawn by their keys, and not by the seed, so that a rerun finds the same cut-off.
    """
    sampled = {row.text for row in sample.rows}
    others = (row for row in rows if row.label is not None and not has_any(row.label, gated))
    outside = {row.text for row in others if row.text not in sampled}
    wanted = math.ceil(FALSE_POSITIVES_WANTED / fpr)
    texts = heapq.nsmallest(wanted, outside, key=lambda text: key_of(None, text))
    # Small data has few rows outside the sample, which then gives up its last ones.
    own = list(dict.fromkeys(row.text for row in sample.rows if not has_any(row.label, gated)))
    available, needed = len(texts) + len(own), math.ceil(round(1 / fpr, 9)) - 1
    usable = available - min(FEWEST_ROWS_PER_CLASS, math.ceil(len(own) / 2))
    if usable < max(needed, 1):
        least = math.ceil(1000 / (usable + 1)) / 1000
        raise ZhadvError(
            f"--fpr {fpr:g} needs {max(needed, 1):,} clean rows of the other classes to choose a "
            f"cut-off on, and only {usable:,} can be spared from the audit. Add such rows to the "
            "data" + (f", or give --fpr {least:g} or more." if usable else ".")
        )
    moved = set(own[::-1][: max(0, min(wanted, max(needed, available // 2)) - len(texts))])
    kept = [row for row in sample.rows if row.text not in moved or has_any(row.label, gated)]
    return [*texts, *sorted(moved)], replace(sample, rows=kept)


def choose_cutoffs(
    runner: LocalRunner, folder: AuditFolder, texts: Sequence[str], settings: AuditSettings
) -> list[Calibration | None]:
    """Each victim's cut-off. It is stored, so that a resumed audit keeps it and pays once."""
    victims, gated = range(len(runner.job.victims)), settings.only_label
    if not settings.fpr:
        return [None for _ in victims]
    for index in victims:
        if folder.cutoff(index).exists():
            continue
        with ExitStack() as stack:
            victim = runner.victim(index)
            # A model with a cut-off of its own may score on another scale once that is replaced.
            if victim.victim.thresholds:
                job = with_thresholds(runner, gated, [DEFAULT_CUTOFF for _ in victims])
                victim = stack.enter_context(job.open_victim(index, runner.context))
            cache, sent = stack.enter_context(QueryCache(folder.answers(index))), victim.texts
            stack.callback(lambda: cache.charge(victim.texts - sent))  # noqa: B023 - called here
            calibration = calibrate(victim, texts, gated, settings.fpr)
        write_side_file(folder.cutoff(index), {"cutoff": calibration})
    return [read_meta(folder.cutoff(index))["cutoff"] for index in victims]


def with_thresholds(
    runner: LocalRunner, gated: Sequence[str], thresholds: Sequence[float | None]
) -> Job:
    """`runner`'s job, as if each victim had its threshold as `--threshold` for each gated class."""
    victims = list(runner.job.victims)
    for index, (victim, threshold) in enumerate(zip(runner.job.victims, thresholds, strict=True)):
        if threshold is not None:
            spec = replace(victim_spec(victim), thresholds=dict.fromkeys(gated, threshold))
            victims[index] = spec
            if is_live(victim) or isinstance(victim, CheckedVictim):
                victims[index] = opened = copy(runner.victim(index))
                opened.spec = spec  # an open victim is read anew by its spec
    return replace(runner.job, victims=tuple(victims))


def calibrate(
    victim: CheckedVictim, texts: Sequence[str], gated: Sequence[str], fpr: float
) -> Calibration:
    """The lowest cut-off whose expected false-positive rate on new rows is at most `fpr`."""
    answers = []
    for reply in victim.ask(texts):
        if not isinstance(reply, Answer):
            raise ZhadvError(f"--fpr: {victim.spec.name} failed on a clean row. {reply}")
        answers.append(reply)
    if not all(answer.scores for answer in answers):
        flagged = sum(has_any(answer.label, gated) for answer in answers)
        return Calibration(fpr=fpr, threshold=None, rows=len(texts), flagged=flagged)
    scores = np.array([[(a.scores or {}).get(name, 0.0) for name in gated] for a in answers])
    highest = np.sort(scores.max(axis=1))[::-1]
    # As in conformal prediction: a new row beats the k-th highest of n with chance k / (n + 1).
    kth = highest[max(1, math.floor(fpr * (len(texts) + 1) + 1e-9)) - 1].item()
    margin = max(MARGIN * min(kth, 1 - kth), SMALLEST_MARGIN)
    threshold = min(1.0, round(kth + margin, math.ceil(-math.log10(margin))))
    flagged = int((highest >= threshold).sum())
    return Calibration(fpr=fpr, threshold=threshold, rows=len(texts), flagged=flagged)
