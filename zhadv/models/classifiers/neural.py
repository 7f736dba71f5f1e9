"""A network with its vocabulary, as a classifier."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save

from zhadv.core.rows import Corpus
from zhadv.core.surrogate import Change
from zhadv.core.train_settings import TRAIN_VECTORS, TrainSettings
from zhadv.models.classifiers.base import Classifier, Traits
from zhadv.models.classifiers.gradients import linearise
from zhadv.models.classifiers.networks import Network
from zhadv.models.classifiers.surface import fit_surface
from zhadv.models.device import pick_device
from zhadv.models.vectors import load_vectors, train_vectors
from zhadv.runtime.classifiers.inputs import Encoded, Inputs
from zhadv.runtime.classifiers.linear import WEIGHTS
from zhadv.runtime.classifiers.tokens import tokenize
from zhadv.runtime.classifiers.vocabulary import Vocabulary

logger = logging.getLogger("zhadv")


class NetworkClassifier(Classifier):
    """Trains in float32. Once `finish`ed it runs in float64, where a batch's rounding is unseen."""

    learning_rate = 3e-3
    epochs = 30
    max_batch_size = 128
    mixed_precision = False
    offers_gradients = True

    def __init__(
        self, settings: TrainSettings, labels: Sequence[str], multi_label: bool, inputs: Inputs
    ) -> None:
        super().__init__(settings, labels, multi_label)
        self.inputs, self.vocabulary = inputs, inputs.vocabulary
        extras = len(inputs.surface.names) if inputs.surface else 0
        self.network = Network(settings, len(self.vocabulary.features), len(labels), extras)

    def encode(self, texts: Sequence[str]) -> Encoded:
        return Encoded(texts, self.inputs, self.settings.max_length)

    def forward(self, encoded: Encoded, rows: np.ndarray) -> torch.Tensor:
        return self.network(encoded.batch(rows))

    def finish(self) -> None:
        self.network.double().eval().requires_grad_(False)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        with torch.no_grad():
            return self.inputs.apply(
                lambda batch: self.network(batch).cpu().numpy(), texts, self.batch_size
            )

    def estimate_changes(
        self, text: str, changes: Sequence[Change], weights: Sequence[float]
    ) -> np.ndarray:
        return linearise(self, text, weights).estimate(changes)

    def write_files(self, folder: Path) -> None:
        self.inputs.write(folder)
        weights = {name: value.float() for name, value in self.network.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(weights))


def read(
    folder: Path, settings: TrainSettings, labels: list[str], multi_label: bool, device: str
) -> NetworkClassifier:
    inputs = Inputs.read(folder, settings.unit, settings.spelled)
    with torch.random.fork_rng(devices=[]):
        model = NetworkClassifier(settings, labels, multi_label, inputs)
    try:
        model.network.load_state_dict(load((folder / WEIGHTS).read_bytes()))
    except RuntimeError as error:
        raise ValueError("the weights have other names or shapes") from error
    model.network.to(pick_device(device))
    model.finish()
    return model


def untrained(
    corpus: Corpus, settings: TrainSettings, traits: Traits | None, device: str
) -> NetworkClassifier:
    tokens = [tokenize(text, settings.unit) for text in corpus.texts]
    # A rare token's vector cannot be learnt, unless a file gives it one.
    from_file = settings.vectors not in (None, TRAIN_VECTORS)
    vocabulary = Vocabulary.fit(
        tokens, min_count=1 if from_file else 2, spelled=settings.spelled, traits=traits
    )
    vectors = {}
    if settings.vectors == TRAIN_VECTORS:
        logger.info("Learning Word2Vec vectors from the training rows.")
        vectors = train_vectors(tokens, settings.dimensions, settings.seed)
    elif settings.vectors:
        vectors = load_vectors(settings.vectors, vocabulary.features)
        settings = replace(settings, dimensions=len(next(iter(vectors.values()))))
    surface = fit_surface(corpus) if settings.model == "ssu-bg" else None
    if surface:
        logger.info("Surface features: %s.", ", ".join(surface.names))
    inputs = Inputs(settings.unit, vocabulary, surface)
    model = NetworkClassifier(settings, corpus.classes, corpus.multi_label, inputs)
    _start_from(vectors, vocabulary, model.network.embedding.weight.data)
    model.network.to(pick_device(device))
    return model


def _start_from(
    vectors: dict[str, np.ndarray], vocabulary: Vocabulary, table: torch.Tensor
) -> None:
    """Copy vectors in, centred and at the table's own scale, which the learning rate suits."""
    known = [token for token in vocabulary.features if token in vectors]
    if known:
        values = torch.from_numpy(np.stack([vectors[token] for token in known]))
        values = values - values.mean(0)
        scale = table.std(correction=0) / values.std(correction=0).clamp(min=1e-12)
        table[[vocabulary.index[token] for token in known]] = values * scale
