"""Sentence vectors: the mean of an encoder's last layer, as sentence-transformers takes it."""

from collections.abc import Sequence

import numpy as np
import torch

from zhadv.core.chunks import by_count
from zhadv.models.pretrained import load_pretrained

BATCH_SIZE = 64
MAX_TOKENS = 128


class SentenceEncoder:
    def __init__(self, name: str, device: str) -> None:
        self._tokenizer, self._network = load_pretrained("AutoModel", name, device)
        self._latest: dict[str, np.ndarray] = {}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Rows of unit length. Texts that the previous call had are not read again."""
        vectors = {text: self._latest[text] for text in texts if text in self._latest}
        new = sorted(dict.fromkeys(text for text in texts if text not in vectors), key=len)
        for batch in by_count(new, BATCH_SIZE):
            inputs = self._tokenizer(
                batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            ).to(self._network.device)
            with torch.inference_mode():
                states = self._network(**inputs).last_hidden_state
            sums = (states * inputs["attention_mask"][..., None]).sum(1).float()
            vectors.update(
                zip(batch, torch.nn.functional.normalize(sums).cpu().numpy(), strict=True)
            )
        self._latest = vectors
        return np.stack([vectors[text] for text in texts])
