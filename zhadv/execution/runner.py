"""Runs a job's attacks wherever the user asked: here, on local processes, or on a cluster."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from functools import cached_property
from itertools import chain, islice

from zhadv.core.chunks import by_count
from zhadv.core.errors import ZhadvError
from zhadv.core.record import Record
from zhadv.core.rows import Row
from zhadv.core.settings import AttackSettings
from zhadv.execution.job import Job
from zhadv.execution.local import LocalRunner, Usage
from zhadv.execution.query_cache import QueryCache
from zhadv.execution.shards import Shard, WorkerPool
from zhadv.execution.victims import is_live
from zhadv.plugins.context import Context

# Large enough that sending a shard costs little beside running it.
ROWS_PER_SHARD = 256
# A victim makes rows slow, and workers should end at about the same time.
ROWS_PER_SHARD_WITH_VICTIM = 64


def open_runner(job: Job, context: Context, workers: int, scheduler: str | None) -> LocalRunner:
    """Rows draw from their own seeds, so every runner gives the same records."""
    if workers > 1 or scheduler:
        return PooledRunner(job, context, workers, scheduler)
    return LocalRunner(job, context)


class PooledRunner(LocalRunner):
    """Assemble every attack before the first run, so that workers find what was learnt cached."""

    def __init__(self, job: Job, context: Context, workers: int, scheduler: str | None) -> None:
        if any(map(is_live, job.victims)):
            raise ZhadvError("Workers load their own victim, so name it, for example py:FILE:NAME.")
        super().__init__(job, context)
        self._workers, self._scheduler = workers, scheduler
        self._spent: Counter[str] = Counter()

    @cached_property
    def _pool(self) -> WorkerPool:
        if self._scheduler:
            from zhadv.execution.cluster import on_cluster

            return self._stack.enter_context(on_cluster(self.job, self.context, self._scheduler))
        from zhadv.execution.processes import on_processes

        return self._stack.enter_context(on_processes(self.job, self._workers))

    def run(
        self, settings: AttackSettings, rows: Iterable[Row], victim: int | None
    ) -> Iterator[Record]:
        pool, upcoming = self._pool, iter(rows)
        largest = ROWS_PER_SHARD if victim is None else ROWS_PER_SHARD_WITH_VICTIM
        # A short run is cut finer, so that every worker gets a part of it.
        start = list(islice(upcoming, largest * pool.ahead))
        size = max(1, math.ceil(len(start) / pool.ahead))
        shards = (Shard(settings, some, victim) for some in by_count(chain(start, upcoming), size))
        running: deque[Future[tuple[list[Record], Usage]]] = deque()
        try:
            while True:
                running += map(pool.submit, islice(shards, pool.ahead - len(running)))
                if not running:
                    return
                records, usage = running.popleft().result()
                self._spent.update(usage)
                if self._scheduler and victim is not None and self.job.total_queries:
                    with QueryCache(self.job.answers[victim]) as cache:  # which is out of its reach
                        cache.charge(usage["texts"])
                yield from records
        except BrokenExecutor as error:
            raise ZhadvError(
                f"A worker died, perhaps for lack of memory. --resume continues the run. ({error})"
            ) from error

    @property
    def usage(self) -> Usage:
        return {name: spent + self._spent[name] for name, spent in super().usage.items()}
