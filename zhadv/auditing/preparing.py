"""Works out all that an audit will do, before a victim is asked or a file is changed."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from zhadv.auditing.baseline import Baseline
from zhadv.auditing.calibrating import harmless_rows
from zhadv.auditing.extras import ExtraRun, clean_run, pairs_run, replay_runs
from zhadv.auditing.keys import disguise_key, key_of
from zhadv.auditing.plan import PlannedRun, cost_per_row, describe_plan, plan_runs
from zhadv.auditing.sample import Sample, default_rows_per_class, draw_sample
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.data.dataset import Dataset
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.engine.constraints.bans import Bans
from zhadv.execution.local import LocalRunner

logger = logging.getLogger("zhadv")

# The clean rows are left out if they would take more of a `--total-queries` than this.
MOST_OF_THE_TOTAL_FOR_CLEAN_ROWS = 0.05


@dataclass(frozen=True)
class Work:
    #: With the sample's size, and what a baseline gives, filled in.
    settings: AuditSettings
    sample: Sample
    plan: list[PlannedRun]
    #: The texts that `--fpr` chooses cut-offs on.
    harmless: list[str]
    replays: list[ExtraRun]
    pairs: ExtraRun | None
    clean: ExtraRun | None
    #: A digest of the rows and texts that a baseline decided.
    from_baseline: str | None
    texts_per_query: int
    total: int = 0

    @property
    def extras(self) -> list[ExtraRun]:
        return [run for run in (*self.replays, self.pairs, self.clean) if run and run.records]


def open_victims(runner: LocalRunner) -> list[CheckedVictim]:
    return [runner.victim(index) for index in range(len(runner.job.victims))]


def prepare(
    runner: LocalRunner, dataset: Dataset, settings: AuditSettings, baseline: Baseline | None
) -> Work:
    victims = open_victims(runner)
    names = [victim.spec.name for victim in victims]

    def was_learnt(text: str) -> bool:
        return any(victim.was_trained_on(text) for victim in victims)

    if not (classes := dataset.profile.classes):
        raise ZhadvError(f"No row of {dataset.name} has a label.")
    if baseline:
        settings = baseline.filled_in(settings, names)
    size = settings.rows_per_class or default_rows_per_class(len(classes))
    settings, earlier = replace(settings, rows_per_class=size), baseline.rows if baseline else None
    sample = draw_sample(dataset.rows(), classes, size, settings.seed, was_learnt, earlier)
    if not any(row.label for row in sample.rows):
        raise ZhadvError(
            f"A victim was trained on every row of {dataset.name}, so an audit of them would "
            "flatter it. Audit rows that it has not seen."
        )
    harmless: list[str] = []
    if settings.fpr:
        if any(victim.spec.thresholds for victim in victims):
            raise ZhadvError("--fpr chooses each victim's threshold, so leave out --threshold.")
        unseen = (row for row in dataset.rows() if not was_learnt(row.text))
        harmless, sample = harmless_rows(unseen, sample, settings.only_label, settings.fpr)
    pairs = pairs_run(settings.pairs, dataset.profile, was_learnt) if settings.pairs else None

    plan = plan_runs(settings, runner.context, victims)
    replays, digest = [], None
    if baseline:
        for name in names:
            baseline.require_same_attacks(plan, settings.stated_rate, name)
        baseline.require_its_rows(sample.rows)
        replays = replay_runs(baseline.replays(sample.rows, Bans(settings.bans or ())))
        replayed = (disguise_key(record) for run in replays for record in run.records)
        digest = key_of(None, *(str(row.id) for row in sample.rows), *replayed)
    each = _texts_per_query(victims, sample)
    clean = clean_run((r for r in dataset.rows() if not was_learnt(r.text)), sample, settings)
    room = MOST_OF_THE_TOTAL_FOR_CLEAN_ROWS * (settings.total_queries or math.inf)
    fits = clean.records and len(clean.records) * each <= room
    work = Work(
        settings, sample, plan, harmless, replays, pairs, clean if fits else None, digest, each
    )
    return replace(work, total=_announced_total(work, victims, dataset.profile.rows))


def _announced_total(work: Work, victims: Sequence[CheckedVictim], data_rows: int) -> int:
    """The most texts to send to each victim. The plan is logged with it."""
    jobs = {"choose the cut-off": work.harmless}
    jobs |= {f"score the run {run.name}": list(run.texts) for run in work.extras}
    costs = {
        job: max(sum(map(victim.queries, texts)) for victim in victims)
        for job, texts in jobs.items()
        if texts
    }
    first, rows = sum(costs.values()), len(work.sample.rows)
    total = first + rows * cost_per_row(work.plan) * work.texts_per_query
    total = work.settings.total_queries or total
    listed = ", ".join(f"{cost:,} to {job}" for job, cost in costs.items())
    if total < first:
        raise ZhadvError(f"--total-queries {total:,} does not cover the first texts: {listed}.")
    for line in describe_plan(work.plan, rows, data_rows, total, first):
        logger.info(line)
    if costs:
        logger.info("The total includes texts that are sent first: %s.", listed)
    if work.texts_per_query > 1:
        logger.info(
            "The defence sends up to %d texts for each query. The total counts them.",
            work.texts_per_query,
        )
    return total


def _texts_per_query(victims: Sequence[CheckedVictim], sample: Sample) -> int:
    """What one query may cost behind a defence. Padding can make a text three times as long."""
    longest = 3 * max(len(row.text) for row in sample.rows)
    distinct = "".join(chr(0x4E00 + place % 0x5000) for place in range(longest))
    return max(victim.queries(distinct) for victim in victims)
