"""The one training loop, for every torch model."""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch.nn import functional

from zhadv.core.errors import ZhadvError
from zhadv.core.progress import progress
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.batching import shuffled_batches
from zhadv.models.classifiers.indicators import indicators
from zhadv.models.device import has_fast_bfloat16

logger = logging.getLogger("zhadv")

WARM_UP_STEPS = 20
# The saved weights are an average over about this share of the steps so far, the latest ones.
# That does what a decaying rate would, without knowing when training will stop.
AVERAGED_SHARE = 0.25
# Before this many steps a network may still be on its first plateau, so it is not stopped.
MIN_STEPS = 200
# An epoch that cuts the dev error by a smaller share than this uses up patience.
MIN_GAIN = 0.005


class Trainable(Protocol):
    settings: TrainSettings
    labels: Sequence[str]
    multi_label: bool
    network: Any
    # What to use where the settings give none.
    learning_rate: float
    epochs: int
    max_batch_size: int
    mixed_precision: bool

    def encode(self, texts: Sequence[str]) -> Any:
        """Something with `lengths` and a count of `truncated` texts, for `forward`."""

    def forward(self, encoded: Any, rows: np.ndarray) -> torch.Tensor: ...

    def predict(self, texts: list[str]) -> np.ndarray: ...

    def finish(self) -> None: ...


def _batch_size(rows: int) -> int:
    """About 100 steps an epoch. Under 16 rows a step is noisy, so only tiny corpora go lower."""
    return max(rows // 100, min(rows // 8, 16), 1)


class _Learner:
    """Between epochs the network holds the averaged weights, and is ready to predict."""

    def __init__(self, model: Trainable) -> None:
        self.model = model
        self.parameters = [p for p in model.network.parameters() if p.requires_grad]
        self.device = self.parameters[0].device
        self.rate = model.settings.learning_rate or model.learning_rate
        self.optimizer = torch.optim.Adam(self.parameters, self.rate, fused=True)
        self.rng = np.random.default_rng(model.settings.seed)
        self.steps = 0
        self._spare = self.snapshot()
        self._corpus: Corpus | None = None

    def snapshot(self) -> list[torch.Tensor]:
        return [parameter.detach().clone() for parameter in self.parameters]

    def exchange(self, weights: list[torch.Tensor]) -> None:
        for index, parameter in enumerate(self.parameters):
            parameter.data, weights[index] = weights[index], parameter.data

    def run_epoch(self, corpus: Corpus, description: str) -> None:
        if corpus is not self._corpus:
            self._prepare(corpus)
        model = self.model
        size = model.settings.batch_size or min(_batch_size(len(corpus)), model.max_batch_size)
        batches = shuffled_batches(self._encoded.lengths, size, self.rng)
        self.exchange(self._spare)
        model.network.train()
        with progress(description, len(batches)) as advance:
            for rows in batches:
                self._step(rows)
                advance(1)
        model.network.eval()
        self.exchange(self._spare)

    def _prepare(self, corpus: Corpus) -> None:
        self._encoded = self.model.encode(corpus.texts)
        self._truth = indicators(corpus.labels, self.model.labels)
        if self._corpus is None and (cut := self._encoded.truncated):
            limit = self._encoded.lengths.max()
            logger.info("Learning from the first %d tokens of %d longer texts.", limit, cut)
        self._corpus = corpus

    def _step(self, rows: np.ndarray) -> None:
        model = self.model
        self.steps += 1
        self.optimizer.param_groups[0]["lr"] = self.rate * min(1, self.steps / WARM_UP_STEPS)
        halved = model.mixed_precision and has_fast_bfloat16(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=halved):
            logits = model.forward(self._encoded, rows).float()
        truth = torch.from_numpy(self._truth[rows]).to(logits)
        if model.multi_label:
            loss = functional.binary_cross_entropy_with_logits(logits, truth)
        else:
            smoothing = model.settings.label_smoothing or 0.0
            loss = functional.cross_entropy(logits, truth, label_smoothing=smoothing)
        if not loss.isfinite():
            raise ZhadvError(f"Training diverged. Try a --learning-rate below {self.rate:g}.")
        loss.backward()
        self.optimizer.step()
        self.optimizer.zero_grad()
        share = 1 / (1 + AVERAGED_SHARE * (self.steps - 1))
        for average, parameter in zip(self._spare, self.parameters, strict=True):
            average.lerp_(parameter.data, share)


def run_epochs(model: Trainable, corpora: Iterator[Corpus], dev: Corpus | None) -> None:
    """Train on the next of `corpora` each epoch, and keep the weights that did best on `dev`."""
    learner = _Learner(model)
    epochs = model.settings.epochs or model.epochs
    best, best_epoch, best_error, idle = None, 0, math.inf, 0
    for epoch in range(1, epochs + 1):
        learner.run_epoch(next(corpora), f"Epoch {epoch} of at most {epochs}")
        if not dev:
            continue
        # The Brier score is as smooth as the log loss, but keeps falling while accuracy rises.
        misses = model.predict(list(dev.texts)) - indicators(dev.labels, model.labels)
        error = np.square(misses).sum(1).mean()
        logger.info("Epoch %d: Brier score %.4f on the dev rows.", epoch, error)
        idle = 0 if error < best_error * (1 - MIN_GAIN) else idle + 1
        if error < best_error:
            best, best_epoch, best_error = learner.snapshot(), epoch, error
        if idle >= model.settings.patience and learner.steps >= MIN_STEPS:
            break
    if best:
        learner.exchange(best)
        logger.info("Keeping the weights of epoch %d.", best_epoch)
    model.finish()
