"""AEGP's strongest baseline: the last layer's attention in a BERT fine-tuned on the data."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from zhadv.core.components import Case
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.training import train_classifier
from zhadv.models.hub.loading import load_pretrained
from zhadv.plugins.context import Context

# What a CPU fine-tunes on in a few minutes.
MAX_TRAINING_ROWS = 3200
PASSAGE = 256


class AttentionScorer:
    def __init__(self, context: Context) -> None:
        settings = TrainSettings(
            "bert", pretrained=context.settings.masked_lm, epochs=2, holdout=0, max_length=128
        )

        def write(folder: Path) -> None:
            corpus = context.corpus
            rows = random.Random(0).sample(range(len(corpus)), min(len(corpus), MAX_TRAINING_ROWS))
            model = train_classifier(corpus.subset(rows), settings, device=context.device)
            model.write_files(folder)

        folder = context.learn("attention", settings.pretrained, write)
        self._tokenizer, self._network = load_pretrained(
            "AutoModel", folder, context.device, attn_implementation="eager"
        )
        self._passage = min(PASSAGE, self._network.config.max_position_embeddings - 4)

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        scores = []
        for case in cases:
            text = case.document.text
            attention = np.zeros(len(text))
            for start in range(0, len(text), self._passage):
                end = start + self._passage
                attention[start:end] = self._attention(text[start:end])
            scores.append([float(attention[start:end].sum()) for start, end in case.document.spans])
        return scores

    def _attention(self, text: str) -> np.ndarray:
        """What [CLS] gives each character, averaged over the heads and scaled by the length."""
        inputs = self._tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")[0].tolist()
        with torch.inference_mode():
            output = self._network(**inputs.to(self._network.device), output_attentions=True)
        weights = output.attentions[-1][0, :, 0].mean(0).tolist()
        attention = np.zeros(len(text))
        for (start, end), weight in zip(offsets, weights, strict=True):
            attention[start:end] += weight * len(offsets) / max(end - start, 1)
        return attention
