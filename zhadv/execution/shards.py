"""The worker's side of a pool, whether of local processes or of a cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from zhadv.core.garbage import collecting_rarely
from zhadv.core.record import Record
from zhadv.core.rows import Row
from zhadv.core.settings import AttackSettings
from zhadv.execution.job import Job
from zhadv.execution.local import LocalRunner, Usage
from zhadv.execution.victims import is_remote, victim_spec
from zhadv.plugins.context import Resources

# Enough that no worker waits while the coordinator writes.
SHARDS_AHEAD_PER_WORKER = 3


class Shard(NamedTuple):
    """The arguments of one `LocalRunner.run`."""

    settings: AttackSettings
    rows: list[Row]
    victim: int | None


class WorkerPool(NamedTuple):
    submit: Callable[[Shard], "Future[tuple[list[Record], Usage]]"]
    #: How many shards may be out at once.
    ahead: int


def share_limits(job: Job, workers: int) -> tuple[Job, int]:
    """The job for each worker, and how many workers the network victims' limits allow."""
    specs = list(map(victim_spec, job.victims))
    workers = min([workers, *(spec.concurrency for spec in specs if is_remote(spec))])
    shared = [
        replace(
            spec,
            rate_limit=spec.rate_limit and spec.rate_limit / workers,
            concurrency=spec.concurrency // workers,
        )
        if is_remote(spec)
        else spec
        for spec in specs
    ]
    return replace(job, victims=tuple(shared)), workers


class ShardRunner:
    """It opens the job on first use, so that errors reach the coordinator."""

    def __init__(self, job: Job, resources: Resources | None = None) -> None:
        self._job, self._resources = job, resources
        self._runner: LocalRunner | None = None

    @collecting_rarely()
    def __call__(self, shard: Shard) -> tuple[list[Record], Usage]:
        if self._runner is None:
            self._runner = LocalRunner(self._job, self._job.context(resources=self._resources))
        before = self._runner.usage
        records = list(self._runner.run(*shard))
        return records, {name: spent - before[name] for name, spent in self._runner.usage.items()}

    def close(self) -> None:
        if self._runner:
            self._runner.__exit__(None, None, None)
