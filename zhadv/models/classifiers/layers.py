"""Layers that the networks share. None lets a batch's padding reach a text's result."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

#: Sets the longest wavelength of the position encoding, as in the Transformer.
POSITION_BASE = 10_000


class Tokens(NamedTuple):
    """A batch. `ids` is (texts, steps) and indexes `vectors`, whose row 0 is zero and pads."""

    vectors: Tensor
    ids: Tensor
    #: At least 1: an empty text is one unknown token.
    lengths: Tensor

    def sequences(self) -> Tensor:
        return functional.embedding(self.ids, self.vectors)

    def mask(self) -> Tensor:
        """(texts, steps, 1), false on padding."""
        steps = torch.arange(self.ids.shape[1], device=self.ids.device)
        return (steps < self.lengths[:, None])[..., None]


def with_positions(tokens: Tokens) -> Tokens:
    """Add the Transformer's sinusoids, which makes every token of the batch a distinct one."""
    steps, dimensions = tokens.ids.shape[1], tokens.vectors.shape[1]
    index = torch.arange(dimensions).to(tokens.vectors)
    angles = torch.arange(steps).to(index)[:, None] / POSITION_BASE ** (
        (index - index % 2) / dimensions
    )
    # The Transformer scales its embeddings up by this factor; the proportion is the same.
    encoding = torch.where(index % 2 == 0, angles.sin(), angles.cos()) / dimensions**0.5
    vectors = functional.pad((tokens.sequences() + encoding).flatten(0, 1), (0, 0, 1, 0))
    ids = torch.arange(1, len(vectors), device=vectors.device).view_as(tokens.ids)
    return Tokens(vectors, ids * tokens.mask()[..., 0], tokens.lengths)


class BiRecurrent(nn.Module):
    """A GRU or LSTM in each direction.

    The backward one reads each text reversed, so padding comes last for both. Packed sequences
    would do the same, but on a CPU their backward pass is quadratic in the length.
    """

    def __init__(self, cell: type[nn.GRU | nn.LSTM], dimensions: int, hidden: int) -> None:
        super().__init__()
        self.rightward = cell(dimensions, hidden, batch_first=True)
        self.leftward = cell(dimensions, hidden, batch_first=True)
        self.size = 2 * hidden

    def forward(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """The states at each step (texts, steps, size), and after the whole text (texts, size)."""
        texts, steps = tokens.ids.shape
        last = tokens.lengths - 1
        mirror = (last[:, None] - torch.arange(steps, device=last.device)) % steps
        right, _ = self.rightward(tokens.sequences())
        left, _ = self.leftward(tokens._replace(ids=tokens.ids.gather(1, mirror)).sequences())
        left = left.gather(1, mirror[..., None].expand_as(left))
        final = torch.cat([right[torch.arange(texts), last], left[:, 0]], 1)
        return torch.cat([right, left], 2), final


class Attention(nn.Module):
    """Weights that sum to 1 over the steps: softmax of a learnt vector against tanh(state)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.zeros(size, 1))

    def forward(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        scores = states.tanh() @ self.query
        return (scores if mask is None else scores.masked_fill(~mask, -torch.inf)).softmax(1)
