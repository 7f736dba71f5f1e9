"""What all the runs of one command share, as plain data that any process can work from."""

import heapq
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.rows import has_any, label_names
from zhadv.core.settings import AttackSettings
from zhadv.core.source import Source
from zhadv.data.dataset import Dataset, open_dataset
from zhadv.data.overlap import overlaps
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.execution.victims import VictimLike, open_victim, victim_spec
from zhadv.plugins.context import Context, Resources

# Enough to calibrate a defence on. A search for padding tries fewer.
HARMLESS_TEXTS = 300


@dataclass(frozen=True)
class Job:
    settings: AttackSettings
    train: Source | None
    victims: tuple[VictimLike, ...]
    #: The data's classes, and those that it names but that no row has.
    classes: tuple[str, ...]
    unused_labels: tuple[str, ...]
    multi_label: bool
    device: str = "auto"
    train_overlaps: bool = False
    harmless_texts: tuple[str, ...] = ()
    #: For each victim, the file that keeps its answers; and the most texts to send to it.
    answers: tuple[Path, ...] = ()
    total_queries: int | None = None

    def context(self, train: Dataset | None = None, resources: Resources | None = None) -> Context:
        """`train` is the job's training data, if the caller has it open already."""
        if train is None and self.train is not None:
            train = open_dataset(self.train, labelled=False)
        only, target = label_names(self.settings.only_label), label_names(self.settings.target)
        return Context(
            self.settings,
            train,
            self.device,
            [*(only or self.classes), *target],
            self.train_overlaps,
            self.harmless_texts,
            resources or Resources(),
        )

    def open_victim(self, index: int, context: Context) -> CheckedVictim:
        victim = self.victims[index]
        return open_victim(victim, self.classes, self.multi_label, context, self.unused_labels)


def plan_job(
    data: Source,
    dataset: Dataset,
    settings: AttackSettings,
    victims: Sequence[VictimLike],
    train: Source | bool,
    device: str,
) -> tuple[Job, Context]:
    """`train` is the labelled corpus to learn from: True for `data` itself, False for none."""
    profile = dataset.profile
    for name in (only := label_names(settings.only_label)):
        if name not in profile.classes:
            raise ZhadvError(f"--only-label: {unknown_name('label', name, profile.classes)}")
    if settings.target is not None and profile.multi_label:
        raise ZhadvError("--target needs one label per row. With several, losing any is a success.")
    if isinstance(train, bool):
        # One class teaches nothing, and `query` can do without.
        learnable = train and len(profile.classes) + profile.multi_label > 1
        source, corpus = (data, dataset) if learnable else (None, None)
    else:
        source, corpus = train, open_dataset(train)
    labels = tuple(profile.classes), profile.unused_labels, profile.multi_label
    job = Job(settings, source, tuple(victims), *labels, device)
    if only:
        job = replace(job, harmless_texts=_harmless_texts(dataset, only, settings.seed))
    if corpus and any(victim_spec(each).defence for each in victims):
        job = replace(job, train_overlaps=overlaps(profile.hashes, corpus))
    return job, job.context(corpus)


def _harmless_texts(dataset: Dataset, guarded: Sequence[str], seed: int) -> tuple[str, ...]:
    rng = random.Random(seed)
    others = (
        row.text
        for row in dataset.rows()
        if row.label is not None and row.text and not has_any(row.label, guarded)
    )
    return tuple(heapq.nsmallest(HARMLESS_TEXTS, others, key=lambda _: rng.random()))
