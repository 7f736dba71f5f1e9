"""Guesses at Chinese characters from a masked language model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

from zhadv.core.errors import ZhadvError
from zhadv.core.text import is_han
from zhadv.models.hub.loading import load_pretrained

TOKENS_PER_BATCH = 1024
#: Stands for the mask token in a passage.
MASK = None
Passage = Sequence[str | None]


class Guess(NamedTuple):
    text: str
    probability: float


class MaskedLM:
    """Reads one token per character, so that a character's index is its token's.

    Guesses are single Han characters: never `##` pieces or special tokens.
    """

    def __init__(self, name: str, device: str, *, rough: bool = False) -> None:
        self._tokenizer, self._network = load_pretrained(
            "AutoModelForMaskedLM", name, device, complete=True, rough=rough
        )
        self._ids = {MASK: self._tokenizer.mask_token_id, **self._tokenizer.get_vocab()}
        self._han = sorted(
            token for token in self._ids if token and len(token) == 1 and is_han(token)
        )
        if not self._han:
            raise ZhadvError(f"The masked LM {name} has no Chinese characters in its vocabulary.")
        self._han_ids = torch.tensor([self._ids[token] for token in self._han])

    def guesses(
        self, passages: Sequence[Passage], places: Sequence[Sequence[int]], count: int
    ) -> list[list[list[Guess]]]:
        """For each passage and each of its places, the `count` likeliest characters."""
        found = []
        for log_probabilities in self._read(passages, places):
            top = log_probabilities[:, self._han_ids].exp().topk(min(count, len(self._han)))
            rows = zip(top.indices.tolist(), top.values.tolist(), strict=True)
            found.append(
                [[Guess(self._han[i], p) for i, p in zip(*row, strict=True)] for row in rows]
            )
        return found

    def log_probabilities(
        self,
        passages: Sequence[Passage],
        places: Sequence[Sequence[int]],
        options: Sequence[Sequence[Sequence[str]]],
    ) -> list[list[list[float]]]:
        """For each passage and each of its places, those of equally many `options`."""
        found = []
        for values, chars in zip(self._read(passages, places), options, strict=True):
            ids = torch.tensor([self._encode(row)[1:-1] for row in chars])
            # The unknown token is likely enough, but no one character outside the vocabulary is.
            unknown = ids == self._tokenizer.unk_token_id
            found.append((values.gather(1, ids) - math.log(len(self._han)) * unknown).tolist())
        return found

    def perplexities(self, passages: Sequence[str]) -> list[float]:
        """From one unmasked pass, as BERT-Attack ranks its combinations."""
        places = [range(len(passage)) for passage in passages]
        return [
            float((-values[range(len(text)), self._encode(text)[1:-1]].mean()).exp())
            for text, values in zip(passages, self._read(passages, places), strict=True)
        ]

    def _encode(self, passage: Passage) -> list[int]:
        tokenizer = self._tokenizer
        inner = [self._ids.get(char and char.lower(), tokenizer.unk_token_id) for char in passage]
        return [tokenizer.cls_token_id, *inner, tokenizer.sep_token_id]

    def _read(
        self, passages: Sequence[Passage], places: Sequence[Sequence[int]]
    ) -> list[torch.Tensor]:
        """Log-probabilities, (places, vocabulary) for each passage."""
        results = {}
        order = sorted(range(len(passages)), key=lambda index: -len(passages[index]))
        while order:
            count = max(1, TOKENS_PER_BATCH // (len(passages[order[0]]) + 2))
            batch, order = order[:count], order[count:]
            encoded = [{"input_ids": self._encode(passages[index])} for index in batch]
            inputs = self._tokenizer.pad(encoded, return_tensors="pt").to(self._network.device)
            with torch.inference_mode():
                logits = self._network(**inputs).logits
            for row, index in enumerate(batch):
                wanted = [place + 1 for place in places[index]]
                results[index] = logits[row, wanted].float().log_softmax(-1).cpu()
        return [results[index] for index in range(len(passages))]
