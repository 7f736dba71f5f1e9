"""The main job: disguise a dataset's rows, and record what the victim makes of them."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from zhadv.api.job import OpenJob
from zhadv.api.planning import plan_job, run_details, run_identity
from zhadv.api.victims import VictimLike, victim_file
from zhadv.api.workers import Workers
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike, refuse_to_overwrite, sole_writer
from zhadv.core.garbage import collecting_rarely
from zhadv.core.progress import progress
from zhadv.core.record import Record
from zhadv.core.settings import AttackSettings
from zhadv.core.source import Source
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.data.run_file import RunFile, RunWriter, run_paths
from zhadv.engine.metrics import Summary, Tally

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
