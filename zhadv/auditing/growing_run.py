"""A run file that takes its rows in instalments, and is finished when the audit ends."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from zhadv.core.progress import Advance
from zhadv.core.record import Record
from zhadv.data.run_file import RunWriter, meta_path, partial_path
from zhadv.engine.metrics import Tally


class GrowingRun:
    def __init__(
        self, path: Path, identity: Mapping[str, Any], on_record: Callable[[Record], None]
    ) -> None:
        """`on_record` sees every record, those of an interrupted audit too."""
        self._on_record = on_record
        self.path, self.rows = path, 0
        #: What the run has taken since it was started or resumed.
        self.seconds, self.texts_sent = 0.0, 0
        self._identity = identity
        self._tally = Tally()
        if path.exists():  # a larger budget may add rows to it
            if meta_path(path).exists():
                meta_path(path).replace(partial_path(meta_path(path)))
            path.replace(partial_path(path))
        with self._writer() as writer:
            for record in writer.written():
                self._count(record)
        self._resumed_from = self.rows

    def extend(self, records: Iterable[Record]) -> None:
        with self._writer() as writer:
            for record in records:
                writer.write(record)
                self._count(record)

    def finish(self, details: Mapping[str, Any]) -> None:
        own = {
            "resumed_from": self._resumed_from,
            "victim_usage": {"texts": self.texts_sent},
            "seconds": {"attack": self.seconds},
        }
        with self._writer() as writer:
            writer.finish({**details, **own, "summary": self._tally.summary()})

    def _writer(self) -> RunWriter:
        return RunWriter(self.path, self._identity, resume=True)

    def _count(self, record: Record) -> None:
        self._tally.add(record)
        self._on_record(record)
        self.rows += 1


def counted(records: Iterable[Record], advance: Advance) -> Iterator[Record]:
    for record in records:
        yield record
        advance(1)
