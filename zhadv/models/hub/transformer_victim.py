"""Quick inference with a Hugging Face sequence classifier."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import torch

from zhadv.core.probabilities import probabilities
from zhadv.core.surrogate import Change
from zhadv.core.victim import Victim
from zhadv.models.hub.gradients import TransformerGradients
from zhadv.models.hub.shortcuts import shortcuts
from zhadv.runtime.classifiers.batching import sorted_batches, unpadded_batches

# A CPU gains nothing from larger batches, and smaller ones hold less padding.
CPU_TOKENS_PER_BATCH = 1024
GPU_TOKENS_PER_BATCH = 32_768
# On a CPU, one more batch takes about as long as this many tokens of padding.
CPU_PADDING_PER_BATCH = 24
# Texts of very different lengths, which show whether padding changes a model's answers.
_PROBES = ("好", "不 太 好", "今天 的 天气 很 好 ， 我们 一起 去 公园 散步 吧 。")
# Logits differ by less than this from one batch to another through rounding alone.
ROUNDING = 1e-4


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
        self.is_slow = True
        self.offers_gradients = tokenizer.is_fast and _has_token_table(network)

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return probabilities(self.logits(texts), self.output == "sigmoids")

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        logits = np.empty((len(texts), self.network.config.num_labels), dtype=np.float32)
        if not texts:
            return logits
        encoded = TokenizedTexts(texts, self.tokenizer, self.max_length)
        self.truncated += encoded.truncated
        for rows in self._batches(encoded.lengths):
            logits[rows] = self._infer(encoded, rows)
        return logits

    def estimate_changes(
        self, text: str, changes: Sequence[Change], weights: Sequence[float]
    ) -> np.ndarray:
        with self._shortcuts():
            linearisation = self._gradients.linearise(text, weights, self.max_length)
        return linearisation.estimate(changes)

    @cached_property
    def _gradients(self) -> TransformerGradients:
        return TransformerGradients(self.tokenizer, self.network)

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """The largest batches in which each text gets the answer that it gets alone."""
        on_cpu = self.network.device.type == "cpu"
        max_tokens = CPU_TOKENS_PER_BATCH if on_cpu else GPU_TOKENS_PER_BATCH
        if self._takes_padding:
            max_padding = CPU_PADDING_PER_BATCH if on_cpu else None
            yield from sorted_batches(lengths, self.batch_size, max_tokens, max_padding)
            return
        max_rows = self.batch_size if self._takes_batches else 1
        yield from unpadded_batches(lengths, max_rows, max_tokens)

    @cached_property
    def _takes_padding(self) -> bool:
        """False for a wrong pad id, a wrong padding side, or a model that ignores the mask."""
        return self._agrees_with_single_answers(_PROBES)

    @cached_property
    def _takes_batches(self) -> bool:
        return self._agrees_with_single_answers(_PROBES[-1:] * 2)

    def _agrees_with_single_answers(self, texts: Sequence[str]) -> bool:
        encoded, rows = (
            TokenizedTexts(texts, self.tokenizer, self.max_length),
            np.arange(len(texts)),
        )
        try:
            together = self._infer(encoded, rows)
            alone = np.vstack([self._infer(encoded, row) for row in rows[:, None]])
        except (ValueError, AssertionError, IndexError, RuntimeError):  # such as no pad token
            return False
        return np.allclose(together, alone, rtol=ROUNDING, atol=ROUNDING)

    def _shortcuts(self) -> AbstractContextManager[None]:
        return shortcuts(self.network) if self._takes_shortcuts else nullcontext()

    @cached_property
    def _takes_shortcuts(self) -> bool:
        probe = TokenizedTexts(_PROBES[1:2], self.tokenizer, self.max_length), np.arange(1)
        with torch.no_grad():
            plain = self.forward(*probe)
            try:
                with shortcuts(self.network):
                    return torch.allclose(self.forward(*probe), plain, ROUNDING, ROUNDING)
            except (AttributeError, ValueError, RuntimeError):  # layers of an unusual kind
                return False

    def _infer(self, encoded: "TokenizedTexts", rows: np.ndarray) -> np.ndarray:
        with torch.no_grad(), self._shortcuts():
            return self.forward(encoded, rows).float().cpu().numpy()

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
        uneven = len(set(self.lengths[rows].tolist())) > 1
        return self._tokenizer.pad(fields, padding=uneven, return_tensors="pt")


def _has_token_table(network: Any) -> bool:
    try:
        return isinstance(network.get_input_embeddings(), torch.nn.Embedding)
    except NotImplementedError:  # a model that hashes characters, for example
        return False


def _positions(network: Any) -> int | None:
    """How many tokens the position table covers. RoBERTa's starts after the padding id."""
    embeddings = getattr(network.base_model, "embeddings", None)
    table = getattr(embeddings, "position_embeddings", None)
    if isinstance(table, torch.nn.Embedding) and table.padding_idx is not None:
        return table.num_embeddings - table.padding_idx - 1
    return getattr(network.config, "max_position_embeddings", None)
