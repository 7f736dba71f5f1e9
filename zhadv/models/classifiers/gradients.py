"""Linearises one of zhadv's own networks around one text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np
import torch

from zhadv.core.text import split_units
from zhadv.models.linearisation import COPIES, Linearisation, as_rows, token_gradients
from zhadv.runtime.classifiers.tokens import tokenize
from zhadv.runtime.classifiers.vocabulary import TokenBatch

if TYPE_CHECKING:
    from zhadv.models.classifiers.neural import NetworkClassifier


def linearise(model: "NetworkClassifier", text: str, weights: Sequence[float]) -> Linearisation:
    unit, embedding = model.settings.unit, model.network.embedding

    def tokenize_all(pieces: list[str]) -> list[list[str]]:
        return [tokenize(piece, unit) for piece in pieces]

    def embed(tokens: list[str]) -> np.ndarray:
        with torch.no_grad():
            return as_rows(embedding(model.vocabulary.bags(tokens)))

    # Read unit by unit, so that each token's place in the text is known.
    units = split_units(text, unit)
    places = zip(pairwise(accumulate(map(len, units), initial=0)), tokenize_all(units), strict=True)
    read = [(span, token) for span, tokens in places for token in tokens]
    # A token that repeats needs a vector of its own at each place. Row 0 pads.
    bags = model.vocabulary.bags(["", *[token for _, token in read] * COPIES])
    rows = np.arange(1, COPIES * len(read) + 1).reshape(COPIES, len(read))
    ids = rows if read else np.zeros((COPIES, 1), dtype=np.int64)
    batch = model.encode([text]).batch(np.zeros(COPIES, dtype=np.int64))
    batch = batch._replace(texts=TokenBatch(bags, ids, np.full(COPIES, len(read))))
    (blank,) = embed([""])
    tokens = token_gradients(embedding, lambda: model.network(batch), weights, rows, blank)
    spans = [span for span, _ in read]
    return Linearisation(
        text, spans, *tokens, tokenize_all, embed, blank, len(text) + 1, joins_latin=unit == "word"
    )
