"""An audit's folder. Its manifest lists the audit's files, and no other file is ever touched."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from zhadv.auditing.block_lists.results import KIND as BY_WORD
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike, refuse_to_overwrite
from zhadv.data.run_file import check_resumable, partial_path, read_meta, run_paths, write_meta
from zhadv.execution.query_cache import cache_files

FORMAT_VERSION = 1
#: The runs of the user's pairs, and of further clean rows.
PAIRS, CLEAN = "pairs", "clean"
#: Their rows are not the sample's, so the manifest does not list them.
OUTSIDE_SAMPLE = (PAIRS, CLEAN)


class AuditFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.summary = self.path / "summary.json"
        self.report = self.path / "report.html"
        self._manifest = self.path / "audit.json"
        self._review = self.path / "review.json"
        self._previous = {p: p.with_name(f"previous-{p.name}") for p in (self.summary, self.report)}

    def run(self, victim: int, name: str) -> Path:
        return self.path / f"victim-{victim + 1}" / f"{name}.jsonl"

    def answers(self, victim: int) -> Path:
        return self.path / f"victim-{victim + 1}" / "queries.sqlite"

    def cutoff(self, victim: int) -> Path:
        return self.answers(victim).with_name("cutoff.json")

    def baseline(self, victim: int) -> Path:
        return self.answers(victim).with_name("baseline.json")

    @property
    def identity(self) -> dict[str, Any]:
        return self._read()["audit"]

    @property
    def is_by_word(self) -> bool:
        return self._read().get("audit", {}).get("kind") == BY_WORD

    @cached_property
    def marks(self) -> dict[str, bool]:
        """For the key of each reviewed text, whether its meaning changed."""
        if not self._review.exists():
            return {}
        if not isinstance(marks := read_meta(self._review).get("meaning_changed"), dict):
            raise ZhadvError(f"{self._review} is not an audit's review.")
        return marks

    @cached_property
    def rejected(self) -> set[str]:
        return {key for key, changed in self.marks.items() if changed}

    def keep_marks(self, marks: Mapping[str, bool]) -> None:
        """They name texts and not runs, so they hold for a later audit in this folder too."""
        if marks:
            write_side_file(self._review, {"meaning_changed": marks})
            vars(self).pop("rejected", None)
            self.marks = dict(marks)

    def finished_runs(self) -> list[Path]:
        manifest = self._read()
        if not manifest:
            raise ZhadvError(f"{self.path} is a folder, but not an audit's. Name the run files.")
        if self.is_by_word:
            raise ZhadvError(
                f"{self.path} is a block list's audit by word, which has no runs to compare or "
                "review. Its results are in report.html and summary.json."
            )
        if not self.summary.exists():
            raise ZhadvError(f"The audit in {self.path} is unfinished. Run it again with --resume.")
        return [run for run in self._runs(manifest) if run.exists()]

    def check(
        self,
        identity: Mapping[str, Any],
        names: Sequence[str],
        inputs: Iterable[PathLike | None],
        *,
        resume: bool,
    ) -> bool:
        """Refuse what would lose work or files, changing nothing. True if there is work to keep."""
        if self.path.exists() and not self.path.is_dir():
            raise ZhadvError(f"{self.path} is a file. --out names a folder.")
        earlier = self._read()
        self._wanted = {"format_version": FORMAT_VERSION, "audit": identity, "runs": list(names)}
        own, inputs = self._files(earlier), list(inputs)
        for file in sorted(own | self._files(self._wanted)):
            refuse_to_overwrite(file, inputs, in_folders=False)
            if file not in own and file.exists():
                raise ZhadvError(f"{file} is not from an audit. Move it, or choose another --out.")
        if resume and earlier:
            check_resumable(self.path, earlier["audit"], identity)
            return True
        if any(partial_path(run).exists() for run in self._runs(earlier)):
            raise ZhadvError(
                f"{self.path} holds an unfinished audit. Add --resume, or choose another --out."
            )
        return False

    def withdraw_results(self) -> None:
        """Rename an earlier verdict, so that it is not lost and cannot pass for this audit's."""
        for result, previous in self._previous.items():
            if result.exists():
                result.replace(previous)

    @contextmanager
    def withdrawing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            if self._manifest.is_file() and self._read():
                self.withdraw_results()
            raise

    def start_afresh(self) -> None:
        kept = {self._manifest, self._review, *self._previous.values()}
        for file in self._files(self._read()) - kept:
            file.unlink(missing_ok=True)
        write_meta(self._manifest, self._wanted)

    def finish(self, summary: Mapping[str, Any]) -> None:
        write_meta(self.summary, summary)
        for previous in self._previous.values():
            previous.unlink(missing_ok=True)

    def _read(self) -> dict[str, Any]:
        if not self._manifest.exists():
            return {}
        manifest = read_meta(self._manifest)
        try:
            ours = all(run.parent.parent == self.path for run in self._runs(manifest))
        except (KeyError, TypeError):
            ours = False
        if not ours:
            raise ZhadvError(f"{self._manifest} is not an audit's manifest.")
        return manifest

    def _runs(self, manifest: Mapping[str, Any]) -> list[Path]:
        victims = range(len(manifest["audit"]["victims"])) if manifest else ()
        return [self.run(victim, name) for victim in victims for name in manifest["runs"]]

    def _files(self, manifest: Mapping[str, Any]) -> set[Path]:
        if not manifest:
            return set()
        files = {self._manifest, self._review, *self._previous, *self._previous.values()}
        for victim in range(len(manifest["audit"]["victims"])):
            files.update(cache_files(self.answers(victim)))
            files.update(*(run_paths(self.run(victim, name)) for name in OUTSIDE_SAMPLE))
            files.update((self.cutoff(victim), self.baseline(victim)))
        return files.union(*map(run_paths, self._runs(manifest)))


def write_side_file(path: Path, content: Mapping[str, Any]) -> None:
    write_meta(path, {"format_version": FORMAT_VERSION, **content})
