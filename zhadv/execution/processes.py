"""A pool of local processes, which end when their coordinator does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from zhadv.core.record import Record
from zhadv.execution.job import Job
from zhadv.execution.local import Usage
from zhadv.execution.shards import (
    SHARDS_AHEAD_PER_WORKER,
    Shard,
    ShardRunner,
    WorkerPool,
    share_limits,
)


@contextmanager
def on_processes(job: Job, count: int) -> Iterator[WorkerPool]:
    job, count = share_limits(job, count)
    spawn = multiprocessing.get_context("spawn")
    lifeline, holder = spawn.Pipe(duplex=False)
    threads = max(1, (os.cpu_count() or 1) // count)
    pool = ProcessPoolExecutor(count, spawn, _start_process, (job, lifeline, threads))
    try:
        yield WorkerPool(
            lambda shard: pool.submit(_run_in_process, shard), count * SHARDS_AHEAD_PER_WORKER
        )
    except BaseException:
        holder.close()
        raise
    finally:
        pool.shutdown()
        holder.close()
        lifeline.close()


_process: dict[str, ShardRunner] = {}


def _start_process(job: Job, lifeline: Connection, threads: int) -> None:
    from threadpoolctl import threadpool_limits

    def end_with_coordinator() -> None:
        # The pipe closes when the coordinator stops, even if it is killed outright.
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_coordinator, daemon=True).start()
    threadpool_limits(threads)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # for torch, if it is imported later
    _process["runner"] = ShardRunner(job)


def _run_in_process(shard: Shard) -> tuple[list[Record], Usage]:
    return _process["runner"](shard)
