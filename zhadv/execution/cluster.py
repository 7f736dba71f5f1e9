"""Runs shards on a Dask cluster. Every file that the job needs travels with it."""

import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError, import_extra
from zhadv.core.parts import merged_options
from zhadv.core.source import DataFile
from zhadv.core.version import VERSION, code_version
from zhadv.execution.job import Job
from zhadv.execution.shards import (
    SHARDS_AHEAD_PER_WORKER,
    Shard,
    ShardRunner,
    WorkerPool,
    share_limits,
)
from zhadv.execution.victims import (
    defence_files,
    is_remote,
    victim_file,
    victim_spec,
    with_victim_file,
)
from zhadv.plugins.context import Context, Resources

distributed = import_extra("distributed", "dask")

# A scheduler that is up answers at once.
SECONDS_TO_CONNECT = 10
# Workers may still be starting.
SECONDS_FOR_A_WORKER = 60
SETTINGS_THAT_ARE_FILES = ("vectors", "pairs")


def _version() -> str:
    return f"{VERSION} (code {code_version()[:12]})"


class JobFiles(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """Dask gives a plugin to every worker, also to one that joins or restarts later."""

    def __init__(self, job: Job, context: Context) -> None:
        self.name = f"zhadv-{uuid.uuid4().hex}"
        self._version = _version()
        self._files: dict[str, bytes] = {}
        self._job = job
        roles = {
            "dictionary": context.dictionary.path,
            "train": context.train and context.train.path,
            **{name: getattr(job.settings, name) for name in SETTINGS_THAT_ARE_FILES},
        }
        for index, spec in enumerate(map(victim_spec, job.victims)):
            roles |= {f"victim-{index}": victim_file(spec), f"ca-{index}": spec.ca_file}
            roles |= {f"defence-{index}-{name}": path for name, path in defence_files(spec).items()}
        self._places = {role: self._pack(role, Path(path)) for role, path in roles.items() if path}
        for folder in dict.fromkeys(context.resources.learnt):
            self._pack("cache", folder)

    def _pack(self, role: str, path: Path) -> str:
        place = f"{role}/{path.resolve().name}"
        if not path.is_dir():
            self._files[place] = path.read_bytes()
        for file in filter(Path.is_file, path.rglob("*")):
            self._files[f"{place}/{file.relative_to(path).as_posix()}"] = file.read_bytes()
        return place

    def setup(self, worker: Any) -> None:
        if self._version != _version():
            raise ZhadvError(f"A Dask worker has zhadv {_version()}, but this is {self._version}.")
        self._folder = Path(worker.local_directory) / self.name
        for name, content in self._files.items():
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_bytes(content)
        paths = {role: self._folder / place for role, place in self._places.items()}
        resources = Resources(paths["dictionary"], self._folder / "cache")
        self._runner = ShardRunner(self._local_job(paths), resources)
        self._copies = {name: str(paths[name]) for name in SETTINGS_THAT_ARE_FILES if name in paths}
        self._one_at_a_time = threading.Lock()

    def teardown(self, worker: Any) -> None:
        self._runner.close()
        shutil.rmtree(self._folder)

    def run(self, shard: Shard) -> Any:
        copies: dict[str, Any] = {
            k: v for k, v in self._copies.items() if getattr(shard.settings, k)
        }
        shard = shard._replace(settings=replace(shard.settings, **copies))
        with self._one_at_a_time:
            return self._runner(shard)

    def _local_job(self, paths: dict[str, Path]) -> Job:
        job, victims = self._job, []
        if train := paths.get("train"):
            columns = job.train if isinstance(job.train, DataFile) else DataFile(train)
            job = replace(job, train=replace(columns, path=train))
        for index, spec in enumerate(map(victim_spec, job.victims)):
            if file := paths.get(f"victim-{index}"):
                spec = with_victim_file(spec, file)
            for name in defence_files(spec):
                defence, option = name.rsplit(".", 1)
                copy = {defence: {option: str(paths[f"defence-{index}-{name}"])}}
                spec = replace(spec, options=merged_options(spec.options, copy))
            certificates = paths.get(f"ca-{index}")
            victims.append(replace(spec, ca_file=str(certificates) if certificates else None))
        return replace(job, victims=tuple(victims), answers=())


def _run_on_worker(files: str, shard: Shard) -> Any:
    return distributed.get_worker().plugins[files].run(shard)


@contextmanager
def on_cluster(job: Job, context: Context, address: str) -> Iterator[WorkerPool]:
    try:
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ZhadvError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise ZhadvError(f"The Dask scheduler at {address} has no workers.") from None
        job, count = share_limits(job, len(client.nthreads()))
        # Each worker has a share of a network victim's limits, so only `count` shards may be out.
        networked = any(is_remote(victim_spec(victim)) for victim in job.victims)
        files = JobFiles(job, context)
        client.register_plugin(files)

        def submit(shard: Shard) -> Any:
            return client.submit(partial(_run_on_worker, files.name, shard), pure=False)

        try:
            yield WorkerPool(submit, count if networked else count * SHARDS_AHEAD_PER_WORKER)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise ZhadvError(f"The cluster lost a shard: {error} --resume continues.") from error
        finally:
            with suppress(Exception):  # the scheduler may be what failed
                client.unregister_worker_plugin(files.name)
