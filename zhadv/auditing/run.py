"""An audit from start to end: sample, plan, attack, and sum up."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import Any

from zhadv.auditing.baseline import Baseline
from zhadv.auditing.calibrating import choose_cutoffs, with_thresholds
from zhadv.auditing.findings import Findings, summarise
from zhadv.auditing.folder import AuditFolder, write_side_file
from zhadv.auditing.plan import PlannedRun
from zhadv.auditing.preparing import Work, open_victims, prepare
from zhadv.auditing.results import AuditSummary
from zhadv.auditing.stages import attack_sample
from zhadv.auditing.victim_audit import VictimAudit
from zhadv.core.audit_settings import AuditSettings
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike, sole_writer
from zhadv.core.parts import described
from zhadv.data.dataset import Dataset
from zhadv.data.run_file import stored_records
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.engine.constraints.bans import Bans
from zhadv.execution.identity import input_files, run_details, run_identity
from zhadv.execution.job import Job
from zhadv.execution.local import LocalRunner
from zhadv.execution.query_cache import QueryCache
from zhadv.execution.spot_check import require_same_victim, sample_answers
from zhadv.execution.victims import VictimLike, victim_file, victim_spec
from zhadv.models.manifest import kind_of_model
from zhadv.plugins.victims.hardened_parts import hardened_parts


def run_audit(
    open_runner: Callable[[Job], LocalRunner],
    job: Job,
    dataset: Dataset,
    settings: AuditSettings,
    folder: AuditFolder,
    write_report: Callable[[Sequence[Findings], AuditSummary], None],
    *,
    baseline: PathLike | None = None,
    resume: bool = False,
    command: str | None = None,
    lang: str | None = None,
) -> AuditSummary:
    """Audit the victims of `job`."""
    if baseline is not None and Path(baseline).resolve() == folder.path.resolve():
        raise ZhadvError(
            "--out must differ from --baseline. A worse audit would replace the baseline, and the "
            "next try would pass."
        )
    with sole_writer(folder.path), ExitStack() as runners, ExitStack() as caches:
        runner = runners.enter_context(open_runner(job))
        context, gated = runner.context, list(settings.only_label)
        with folder.withdrawing_on_error():
            earlier = None if baseline is None else Baseline(baseline)
            work = prepare(runner, dataset, settings, earlier)
        settings, sample, plan = work.settings, work.sample, work.plan

        def identities(job: Job) -> list[dict[str, Any]]:
            rows = len(sample.rows)
            return [run_identity(dataset, rows, job.settings, context, v) for v in job.victims]

        identity = _identity(work, victims := identities(job))
        names = [run.name for run in plan] + [run.name for run in work.replays]
        resuming = folder.check(identity, names, input_files(dataset, job, context), resume=resume)
        folder.withdraw_results()
        if not resuming:
            folder.start_afresh()
        cutoffs = choose_cutoffs(runner, folder, work.harmless, settings)
        if any(each and each["threshold"] is not None for each in cutoffs):
            job = with_thresholds(runner, gated, [each and each["threshold"] for each in cutoffs])
            runners.close()
            runner, victims = runners.enter_context(open_runner(job)), identities(job)
        if resuming:
            _check_victims(folder, plan, open_victims(runner))

        answers = tuple(map(folder.answers, range(len(victims))))
        runner.job = replace(job, answers=answers, total_queries=work.total)
        opened = [caches.enter_context(QueryCache(path)) for path in answers]
        audits = [
            VictimAudit(index, plan, folder, own, cache, work.total, work.texts_per_query)
            for index, (own, cache) in enumerate(zip(victims, opened, strict=True))
        ]
        for one, extra in product(audits, work.extras):
            one.score(extra, runner.oracle(one.index), settings.stated_rate)
        attack_sample(runner, audits, plan, sample.rows)

        details = run_details(command, dataset, [hash(row.text) for row in sample.rows], context)
        shared = {"rate": settings.stated_rate, "fail_under": settings.fail_under, "lang": lang}
        findings = []
        for one, victim, cutoff in zip(audits, job.victims, cutoffs, strict=True):
            file = victim_file(victim)
            about: dict[str, Any] = {"model": kind_of_model(file), "hardened": hardened_parts(file)}
            about |= shared | {"gated": gated or None, "cutoff": cutoff}
            if work.pairs:
                about["pairs"] = work.pairs.details | {"rows": len(work.pairs.records)}
            if work.clean:
                about["clean_rows"] = len(work.clean.records)
            if earlier:
                about["baseline"] = _copy_baseline(earlier, folder, one.index, victim, settings)
            findings.append(one.finish(details, about, sample))
        summary = summarise(findings)
        write_report(findings, summary)
        folder.finish(summary)
    return summary


def _copy_baseline(
    baseline: Baseline, folder: AuditFolder, index: int, victim: VictimLike, settings: AuditSettings
) -> dict[str, Any]:
    """Keep what the comparison needs, so that this folder stands alone. Returns its description."""
    name = victim_spec(victim).name
    trials = baseline.trials(name, Bans(settings.bans or ()))
    write_side_file(folder.baseline(index), {"trials": trials})
    folder.keep_marks(baseline.folder.marks | folder.marks)
    return baseline.about(name) | {"tolerance": settings.tolerance}


def _check_victims(
    folder: AuditFolder, plan: Sequence[PlannedRun], victims: Sequence[CheckedVictim]
) -> None:
    for index, victim in enumerate(victims):
        records = chain.from_iterable(stored_records(folder.run(index, run.name)) for run in plan)
        stored = sample_answers(records, folder.answers(index))
        try:
            require_same_victim(victim.ask, stored, folder.path)
        finally:
            with QueryCache(folder.answers(index)) as cache:
                cache.charge(victim.texts)


def _identity(work: Work, victims: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """What a resumed audit must keep. `victims` holds the identity of a run against each."""
    # The gates and the budget decide no record, so they may change.
    free = dict.fromkeys(("fail_under", "tolerance", "total_queries", "survivor_budget"))
    return victims[0] | {
        "settings": described(work.settings) | free,
        "baseline": work.from_baseline and {"sha256": work.from_baseline},
        "recipes": {
            run.attack: described(replace(run.settings, query_budget=None))
            for run in work.plan
            if not run.alone
        },
        "victim": None,
        "victims": {f"victim-{n}": each["victim"] for n, each in enumerate(victims, 1)},
    }
