"""Episodic training of the AEGP paper's prototype network."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.adamw import adamw

from zhadv.core.progress import progress
from zhadv.core.rows import Corpus
from zhadv.core.text import Unit, split_units
from zhadv.models.surrogates.ensemble import class_examples
from zhadv.models.surrogates.prototype import TAPS, PrototypeNetwork
from zhadv.models.surrogates.prototype_encoder import Encoder
from zhadv.models.training_rows import text_hashes
from zhadv.runtime.classifiers.vocabulary import EncodedTexts, Vocabulary

# The AEGP paper's counts of texts for each class of an episode.
SUPPORT = 128
QUERY = 64
DIMENSIONS = 64
# Accuracy can level off sooner, but edits then carry over to other models less well.
EPOCHS = 20
# A small corpus still needs some steps, and a large one must not make the first run slow.
MIN_EPISODES = 40
MAX_EPISODES = 1200
LEARNING_RATE = 2e-2
WEIGHT_DECAY = 0.2
ADAM_DEFAULTS: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
}
LABEL_SMOOTHING = 0.1
# Enough rows to report the accuracy to a few points.
HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 500
MAX_TRAINING_UNITS = 512
MAX_CLASSES_PER_EPISODE = 20


def train_prototype_network(
    corpus: Corpus, unit: Unit, vectors_file: str | None = None, seed: int = 0
) -> PrototypeNetwork:
    texts, targets, classes = class_examples(corpus, seed)
    tokens = [split_units(text, unit)[:MAX_TRAINING_UNITS] for text in texts]
    # A word's vector includes its characters', or most words would be too rare to learn.
    vocabulary = Vocabulary.fit(tokens, spelled=True)
    encoded = EncodedTexts(tokens, vocabulary)
    rng = np.random.default_rng(seed)
    held_out = held_out_rows(texts, targets)
    members = [np.flatnonzero((targets == index) & ~held_out) for index in range(len(classes))]

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        encoder = _new_encoder(vocabulary, vectors_file)
        _run_episodes(encoder, encoded, members, rng)
    with torch.no_grad():
        chunks = np.array_split(np.arange(len(texts)), math.ceil(len(texts) / 2048))
        embedded = torch.cat([encoder(encoded.batch(rows)) for rows in chunks])
    centres = torch.stack([embedded[rows].mean(0) for rows in members])
    right = torch.cdist(embedded[held_out], centres).argmin(1).numpy() == targets[held_out]
    layers = list(encoder.convolution.convolutions.children())
    weights = [layer.get_parameter("weight").detach() for layer in layers]
    kernel = torch.cat([functional.pad(w, (0, TAPS - w.shape[2])) for w in weights])
    return PrototypeNetwork(
        unit=unit,
        classes=classes,
        held_out_accuracy=float(right.mean()) if len(right) else None,
        vocabulary=vocabulary,
        embeddings=encoder.embedding.weight.detach().numpy(),
        kernel=kernel.permute(1, 2, 0).contiguous().numpy(),
        bias=torch.cat([layer.get_parameter("bias").detach() for layer in layers]).numpy(),
        prototypes=np.stack([embedded[targets == i].mean(0).numpy() for i in range(len(classes))]),
    )


def held_out_rows(texts: list[str], targets: np.ndarray) -> np.ndarray:
    """Flags a share of each class. Copies stay on one side, and every class keeps a row."""
    hashes = text_hashes(texts)
    share = min(HELD_OUT_SHARE, MAX_HELD_OUT / len(texts))
    held, kept = [], []
    for index in np.unique(targets):
        distinct = list(dict.fromkeys(hashes[targets == index]))
        held += distinct[: int(share * len(distinct))]
        kept.append(distinct[-1])
    return np.isin(hashes, np.array(held, hashes.dtype)) & ~np.isin(hashes, kept)


def _new_encoder(vocabulary: Vocabulary, vectors_file: str | None) -> Encoder:
    if vectors_file is None:
        return Encoder(len(vocabulary.features), DIMENSIONS)
    from zhadv.models.vectors import load_vectors

    vectors: Mapping[str, np.ndarray] = load_vectors(vectors_file, vocabulary.index)
    known = torch.from_numpy(np.stack(list(vectors.values()))).float()
    encoder = Encoder(len(vocabulary.features), known.shape[1])
    weight = encoder.embedding.weight.detach()
    weight[[vocabulary.index[token] for token in vectors]] = known * (weight.std() / known.std())
    return encoder


def _run_episodes(
    encoder: Encoder, encoded: EncodedTexts, members: list[np.ndarray], rng: np.random.Generator
) -> None:
    # The paper draws a third of the classes, but with one class the loss is always zero.
    ways = min(max(2, math.ceil(len(members) / 3)), MAX_CLASSES_PER_EPISODE)
    episode_size = ways * np.mean([min(len(rows), SUPPORT + QUERY) for rows in members])
    episodes = int(np.clip(EPOCHS * len(encoded) / episode_size, MIN_EPISODES, MAX_EPISODES))
    optimiser = _AdamW(list(encoder.parameters()))
    with progress("Training the prototype network", episodes) as advance:
        for episode in range(episodes):
            drawn = [
                rng.choice(members[index], min(len(members[index]), SUPPORT + 1), replace=False)
                for index in rng.choice(len(members), ways, replace=False)
            ]
            embedded = encoder(encoded.batch(np.concatenate(drawn)), dropout=rng)
            loss = _episode_loss(embedded.split([len(rows) for rows in drawn]))
            optimiser.step(loss, LEARNING_RATE * min(1, 1.5 * (1 - episode / episodes)))
            advance(1)


class _AdamW:
    """torch's AdamW as a function. Its class imports the compiler, which takes about a second."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self._parameters = parameters
        self._means = list(map(torch.zeros_like, parameters))
        self._squares = list(map(torch.zeros_like, parameters))
        self._steps = [torch.zeros(()) for _ in parameters]

    def step(self, loss: Tensor, rate: float) -> None:
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self._parameters)]
        state = self._parameters, gradients, self._means, self._squares, list[Tensor](), self._steps
        with torch.no_grad():
            adamw(*state, fused=True, lr=rate, weight_decay=WEIGHT_DECAY, **ADAM_DEFAULTS)


def _episode_loss(by_class: tuple[Tensor, ...]) -> Tensor:
    """A class's first texts are its queries. Each one's support is all the class's other texts.

    A query's expected loss is what it would be with a support set of its own, for a third fewer
    texts. The queries are a random sample of the support, so they stand for it in the gradient.
    """
    queries = [embedded[:QUERY] for embedded in by_class]
    sampled = torch.stack([own.mean(0) for own in queries])
    centres = torch.stack([embedded.detach().mean(0) for embedded in by_class])
    distances = torch.cdist(torch.cat(queries), centres + (sampled - sampled.detach()))
    targets = torch.repeat_interleave(torch.tensor(list(map(len, queries))))
    # Leave-one-out: the mean of the other n - 1 texts is n / (n - 1) times as far as that of all n.
    stretch = torch.tensor([len(each) / max(len(each) - 1, 1) for each in by_class])
    distances = (
        distances * torch.where(torch.eye(len(by_class), dtype=torch.bool), stretch, 1)[targets]
    )
    return functional.cross_entropy(-distances, targets, label_smoothing=LABEL_SMOOTHING)
