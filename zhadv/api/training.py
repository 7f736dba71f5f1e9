"""Trains a classifier on a dataset and saves it."""

import logging
from dataclasses import dataclass
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike, refuse_to_overwrite
from zhadv.core.rows import Corpus
from zhadv.core.source import Source
from zhadv.core.train_settings import TrainSettings
from zhadv.data.dataset import open_dataset
from zhadv.models.classifiers.base import Classifier
from zhadv.models.classifiers.quality import Quality, measure_quality
from zhadv.models.classifiers.sampling import hold_out
from zhadv.models.classifiers.training import check_learnable, train_classifier
from zhadv.models.manifest import check_destination

logger = logging.getLogger("zhadv")


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    #: The rows that were offered for training, before any sampler.
    training_rows: int
    #: The rows that `quality` is of: "dev", "held-out" or, if there are neither, "training".
    measured_on: str
    quality: Quality


def train(
    data: Source,
    out: PathLike,
    settings: TrainSettings | None = None,
    dev: Source | None = None,
    *,
    device: str = "auto",
) -> Trained:
    """Train on `data`, and save the model in the folder `out`, which may hold an older one."""
    settings = settings or TrainSettings()
    corpus, dev_corpus, measured_on = prepare_training(data, dev, out, settings)
    model = train_classifier(corpus, settings, dev_corpus, device=device)
    model.save(out)
    logger.info("Saved the model in %s.", out)
    return Trained(model, len(corpus), measured_on, measure_quality(model, dev_corpus or corpus))


def prepare_training(
    data: Source, dev: Source | None, out: PathLike, settings: TrainSettings
) -> tuple[Corpus, Corpus | None, str]:
    """Check `out` first. Returns the training rows, the dev rows, and what to call the latter."""
    check_destination(Path(out))
    refuse_to_overwrite(Path(out), [settings.pretrained])
    corpus = _labelled_rows(data)
    dev_corpus = None if dev is None else _labelled_rows(dev)
    check_learnable(corpus, dev_corpus)
    if dev_corpus:
        return corpus, dev_corpus, "dev"
    corpus, held_out = hold_out(corpus, settings)
    return corpus, held_out, "held-out" if held_out else "training"


def _labelled_rows(source: Source) -> Corpus:
    dataset = open_dataset(source)
    corpus = dataset.corpus()
    if not corpus:
        raise ZhadvError(f"{dataset.name} has no labelled rows.")
    return corpus
