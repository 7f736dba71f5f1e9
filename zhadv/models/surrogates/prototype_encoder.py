"""The prototype network's TextCNN, with a sparse backward pass for its large batches.

After max pooling, only one window of a text has a gradient for each filter. An episode has several
times more distinct tokens than texts, so sparse products do a fraction of the dense ones' work.
"""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from zhadv.models.convolution import PooledConvolution, TokenEmbedding, best_windows
from zhadv.models.surrogates.prototype import FILTERS, WIDTHS
from zhadv.runtime.classifiers.vocabulary import TokenBatch

# The share of a text's tokens that training blanks out.
TOKEN_DROPOUT = 0.1
# The share of each token's dimensions that it blanks out.
DROPOUT = 0.2


class Encoder(nn.Module):
    """Gives what `convolution(embedding(...))` gives, with the same gradients, on the CPU."""

    def __init__(self, features: int, dimensions: int) -> None:
        super().__init__()
        self.embedding = TokenEmbedding(features, dimensions)
        self.convolution = PooledConvolution(dimensions, WIDTHS, FILTERS)

    def forward(self, batch: TokenBatch, dropout: np.random.Generator | None = None) -> Tensor:
        """(texts, filters). In training, `dropout` draws what is blanked out."""
        bags = _sparse(batch.bags.rows, batch.bags.weights, len(self.embedding.weight))
        vectors, ids = _SparseProduct.apply(self.embedding.weight, bags), batch.ids
        if dropout:
            kept = dropout.random(vectors.shape, np.float32) >= DROPOUT
            vectors = vectors * torch.from_numpy(kept * np.float32(1 / (1 - DROPOUT)))
            ids = ids * (dropout.random(ids.shape, np.float32) >= TOKEN_DROPOUT)
        pooled = [
            _Pooled.apply(vectors, layer.weight, ids, batch.lengths) + layer.bias
            for layer in self.convolution.convolutions
        ]
        return torch.cat(pooled, 1).relu()


def _sparse(columns: np.ndarray, values: np.ndarray, width: int) -> csr_array:
    """The matrix whose row `i` has `values[i]` at `columns[i]`. Repeated columns add up."""
    bounds = columns.shape[1] * np.arange(len(columns) + 1, dtype=columns.dtype)
    return csr_array((values.ravel(), columns.ravel(), bounds), shape=(len(columns), width))


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: Tensor, sparse: csr_array) -> Tensor:
        context.sparse = sparse
        return torch.from_numpy(sparse @ dense.numpy())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(context.sparse.T @ gradient.numpy()), None


class _Pooled(torch.autograd.Function):
    """One width of convolution, without its bias, max-pooled over each text."""

    @staticmethod
    def forward(
        context: Any, vectors: Tensor, weight: Tensor, ids: np.ndarray, lengths: np.ndarray
    ) -> Tensor:
        filters, _, width = weight.shape
        # A row for each tap and filter.
        kernel = weight.permute(2, 0, 1).flatten(0, 1)
        table = (vectors @ kernel.T).view(-1, filters)
        padded = np.pad(ids, ((0, 0), (width, width - 1)))
        rows, counts = torch.from_numpy(padded * width), torch.from_numpy(lengths + width)
        pooled, best = best_windows(table, rows, counts, width)
        context.save_for_backward(vectors, kernel, best)
        context.padded, context.width = padded.astype(np.int32), width
        return pooled

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        vectors, kernel, best = context.saved_tensors
        padded, width = context.padded, context.width
        texts = gradient.any(1).nonzero()  # half of an episode's texts have no gradient
        gradient = gradient[texts[:, 0]]
        starts = (best[texts[:, 0]] + padded.shape[1] * texts).T.contiguous().numpy()
        # For each row of the kernel and each text, the token under it and that token's gradient.
        tokens = np.concatenate([padded.ravel()[tap:].take(starts) for tap in range(width)])
        shares = gradient.T.contiguous().repeat(width, 1)
        of_kernel = functional.embedding_bag(
            torch.from_numpy(tokens), vectors.detach(), mode="sum", per_sample_weights=shares
        )
        of_vectors = _sparse(tokens, shares.numpy(), len(vectors)).T @ kernel.numpy()
        of_weight = of_kernel.view(width, -1, vectors.shape[1]).permute(1, 2, 0)
        return torch.from_numpy(of_vectors), of_weight, None, None
