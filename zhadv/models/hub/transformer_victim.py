"""Quick inference with a Hugging Face sequence classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from zhadv.core.probabilities import probabilities
from zhadv.core.victim import Victim
from zhadv.models.batching import sorted_batches

# A CPU gains nothing from larger batches, and smaller ones hold less padding.
CPU_TOKENS_PER_BATCH = 1024
GPU_TOKENS_PER_BATCH = 32_768


class TransformerVictim(Victim):
    """Answers with probabilities, or sigmoids if `multi_label`. A None is read from the model.

    Texts are sorted by length, so `predict` is quickest when it gets many at once.
    """

    def __init__(
        self,
        tokenizer: Any,
        network: Any,
        *,
        multi_label: bool | None = None,
        max_length: int | None = None,
        batch_size: int = 256,
    ) -> None:
        config = network.config
        self.tokenizer = tokenizer
        self.network = network
        self.labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        if multi_label is None:
            multi_label = config.problem_type == "multi_label_classification"
        self.output = "sigmoids" if multi_label or config.num_labels == 1 else "probabilities"
        self.batch_size = batch_size
        limits = (max_length, tokenizer.model_max_length, _positions(network))
        self.max_length = min(limit for limit in (*limits, 2**31 - 1) if limit and limit > 0)

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return probabilities(self.logits(texts), self.output == "sigmoids")

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        logits = np.empty((len(texts), self.network.config.num_labels), dtype=np.float32)
        if not texts:
            return logits
        encoded = TokenizedTexts(texts, self.tokenizer, self.max_length)
        self.truncated += encoded.truncated
        on_cpu = self.network.device.type == "cpu"
        max_tokens = CPU_TOKENS_PER_BATCH if on_cpu else GPU_TOKENS_PER_BATCH
        # A model with no padding token can only take texts one by one.
        max_rows = self.batch_size if self.tokenizer.pad_token else 1
        with torch.no_grad():
            for rows in sorted_batches(encoded.lengths, max_rows, max_tokens):
                logits[rows] = self.forward(encoded, rows).float().cpu().numpy()
        return logits

    def forward(self, encoded: "TokenizedTexts", rows: np.ndarray) -> torch.Tensor:
        return self.network(**encoded.batch(rows).to(self.network.device)).logits


class TokenizedTexts:
    """Texts cut to `max_length` tokens, from which batches are padded to their own longest."""

    def __init__(self, texts: Sequence[str], tokenizer: Any, max_length: int) -> None:
        self._tokenizer = tokenizer
        # One token more than fits shows which texts are too long, with any kind of tokenizer.
        self._fields = dict(tokenizer(list(texts), truncation=True, max_length=max_length + 1))
        lengths = np.array([len(ids) for ids in self._fields["input_ids"]])
        too_long = np.flatnonzero(lengths > max_length).tolist()
        if too_long:
            cut = tokenizer(
                [texts[row] for row in too_long], truncation=True, max_length=max_length
            )
            for name, values in cut.items():
                for row, value in zip(too_long, values, strict=True):
                    self._fields[name][row] = value
        self.lengths = np.minimum(lengths, max_length)
        self.truncated = len(too_long)

    def batch(self, rows: np.ndarray) -> Any:
        fields = {name: [values[row] for row in rows] for name, values in self._fields.items()}
        return self._tokenizer.pad(fields, padding=len(rows) > 1, return_tensors="pt")


def _positions(network: Any) -> int | None:
    """How many tokens the position table covers. RoBERTa's starts after the padding id."""
    embeddings = getattr(network.base_model, "embeddings", None)
    table = getattr(embeddings, "position_embeddings", None)
    if isinstance(table, torch.nn.Embedding) and table.padding_idx is not None:
        return table.num_embeddings - table.padding_idx - 1
    return getattr(network.config, "max_position_embeddings", None)
