"""Sentence vectors: the mean of an encoder's last layer, as sentence-transformers takes it."""

from collections.abc import Sequence

import numpy as np
import torch

from zhadv.core.chunks import by_count
from zhadv.models.hub.loading import load_pretrained

BATCH_SIZE = 64
MAX_TOKENS = 128


class SentenceEncoder:
    def __init__(self, name: str, device: str) -> None:
        self._tokenizer, self._network = load_pretrained("AutoModel", name, device, rough=True)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Rows of unit length."""
        vectors: dict[str, np.ndarray] = {}
        for batch in by_count(sorted(dict.fromkeys(texts), key=len), BATCH_SIZE):
            inputs = self._tokenizer(
                batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            ).to(self._network.device)
            with torch.inference_mode():
                states = self._network(**inputs).last_hidden_state.float()
            sums = (states * inputs["attention_mask"][..., None]).sum(1)
            vectors.update(
                zip(batch, torch.nn.functional.normalize(sums).cpu().numpy(), strict=True)
            )
        return np.stack([vectors[text] for text in texts])
