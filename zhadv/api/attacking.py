"""The main job: disguise a dataset's rows, and record what the victim makes of them."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from zhadv.api.job import Job, OpenJob, resolve_settings
from zhadv.api.victims import VictimLike, victim_file, victim_spec
from zhadv.api.workers import Workers
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike, content_hash, refuse_to_overwrite, sole_writer
from zhadv.core.garbage import collecting_rarely
from zhadv.core.progress import progress
from zhadv.core.record import Record
from zhadv.core.settings import AttackSettings
from zhadv.core.source import Source
from zhadv.core.version import VERSION
from zhadv.data.dataset import Dataset, open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.data.overlap import overlaps, shared_rows
from zhadv.data.run_file import RunFile, RunWriter, run_paths
from zhadv.engine.metrics import Summary, Tally
from zhadv.plugins.context import Context

logger = logging.getLogger("zhadv")


@dataclass(frozen=True)
class Run:
    """A finished attack. `meta` is what `run.meta.json` holds."""

    meta: dict[str, Any]
    path: Path | None = None
    kept: list[Record] = field(default_factory=list, repr=False)

    @property
    def summary(self) -> Summary:
        return self.meta["summary"]

    def records(self) -> Iterator[Record]:
        return RunFile(self.path).records() if self.path else iter(self.kept)


@collecting_rarely()
def attack(
    data: Source | None = None,
    settings: AttackSettings | None = None,
    *,
    victim: VictimLike | None = None,
    train: Source | bool = True,
    out: PathLike | None = None,
    resume: bool = False,
    limit: int | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "auto",
    on_record: Callable[[Record], object] | None = None,
    command: str | None = None,
) -> Run:
    """Attack `data`, or the bundled example.

    `train` is the labelled corpus to learn from: True for `data` itself, False for none. Records
    stream to `out` and to `on_record`; with neither, the `Run` keeps them in memory. `command` is
    stored as the way to reproduce the run.
    """
    started = time.monotonic()
    if resume and out is None:
        raise ZhadvError("--resume needs --out, which names the run to continue.")
    if data is None:
        logger.info("No data was given, so this runs on the bundled, model-written example.")
    data = EXAMPLE if data is None else data
    dataset = open_dataset(data, labelled=victim is not None)
    victims = [] if victim is None else [victim]
    job, context = plan_job(data, dataset, settings or AttackSettings(), victims, train, device)
    path = None if out is None else Path(out)
    inputs = [dataset.path, (context.train or dataset).path, job.settings.vectors]
    for output in run_paths(path) if path else ():
        refuse_to_overwrite(output, [*inputs, *map(victim_file, victims)])
    rows = dataset.profile.rows if limit is None else min(limit, dataset.profile.rows)
    identity = run_identity(dataset, rows, job, context)

    tally, kept, done = Tally(), [], 0
    with ExitStack() as stack:
        writer = None
        if path:
            stack.enter_context(sole_writer(path))
            writer = RunWriter(path, identity, resume=resume)
            if writer.finished:
                logger.info("%s is already finished.", path)
                return Run(RunFile(path).meta, path)
            for record in stack.enter_context(writer).written():
                tally.add(record)
                done += 1
        if workers > 1 or scheduler:
            runner: Workers | OpenJob = Workers(job, context, workers, scheduler, rows - done)
        else:
            runner = OpenJob(job, context)
        stack.enter_context(runner)
        ready = time.monotonic()
        advance = stack.enter_context(progress("Attacking", rows - done))
        for record in runner.run(islice(dataset.rows(), done, rows)):
            if writer:
                writer.write(record)
            if on_record:
                on_record(record)
            elif not writer:
                kept.append(record)
            tally.add(record)
            advance(1)
        details = run_details(command, dataset, dataset.profile.hashes[:rows], context) | {
            "blind": not runner.attack.asks,
            "versions": {name: version(name) for name in ("numpy", "rjieba", "torch")},
            "resumed_from": done,
            "victim_usage": runner.usage,
            "seconds": {"start_up": ready - started, "attack": time.monotonic() - ready},
            "summary": tally.summary(),
        }
        if writer:
            writer.finish(details)
    return Run(identity | details, path, kept)


def plan_job(
    data: Source,
    dataset: Dataset,
    settings: AttackSettings,
    victims: Sequence[VictimLike],
    train: Source | bool,
    device: str,
) -> tuple[Job, Context]:
    """The job for the first of the `victims`, if there is one."""
    profile = dataset.profile
    if settings.only_label is not None and settings.only_label not in profile.classes:
        wrong = unknown_name("label", settings.only_label, profile.classes)
        raise ZhadvError(f"--only-label: {wrong}")
    if settings.target is not None and profile.multi_label:
        raise ZhadvError("--target needs one label a row. With several, losing any is a success.")
    if isinstance(train, bool):
        # One class teaches nothing, and `query` can do without.
        learnable = train and len(profile.classes) + profile.multi_label > 1
        source, corpus = (data, dataset) if learnable else (None, None)
    else:
        source, corpus = train, open_dataset(train)
    settings = resolve_settings(settings, trained=corpus is not None)
    victim = victims[0] if victims else None
    job = Job(settings, source, victim, tuple(profile.classes), profile.multi_label, device)
    if corpus and any(victim_spec(each).defence for each in victims):
        job = replace(job, train_overlaps=overlaps(profile.hashes, corpus))
    return job, job.context(corpus)


def run_identity(dataset: Dataset, rows: int, job: Job, context: Context) -> dict[str, Any]:
    """Everything that decides the records, and nothing that does not."""
    victim = None
    if job.victim is not None:
        file = victim_file(job.victim)
        victim = victim_spec(job.victim).describe() | {"sha256": file and content_hash(file)}
    vectors = job.settings.vectors
    return {
        "zhadv": VERSION,
        "settings": asdict(job.settings),
        "data": {"sha256": dataset.profile.digest, "rows": rows},
        "train": context.train and {"sha256": context.train.profile.digest},
        "victim": victim,
        "vectors": vectors and {"sha256": content_hash(Path(vectors))},
        "dictionary": {"sha256": context.dictionary.fingerprint},
    }


def run_details(
    command: str | None, dataset: Dataset, attacked: Iterable[int], context: Context
) -> dict[str, Any]:
    """Where a run's rows came from. `attacked` holds the `hash` of each of their texts."""
    train = context.train
    return {
        "command": command,
        "files": {"data": dataset.name, "train": train and train.name},
        "overlap": train and int(shared_rows(attacked, train).sum()),
    }
