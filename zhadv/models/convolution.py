"""The TextCNN encoder, computed once for each distinct token instead of once for each position."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhadv.runtime.classifiers.vocabulary import Bags

# Windows scored at once: small enough to stay in the processor's cache.
WINDOWS_PER_CHUNK = 4096


class TokenEmbedding(nn.Module):
    """One vector for each distinct token of a batch."""

    def __init__(self, features: int, dimensions: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(features, dimensions) * 0.1)

    def forward(self, bags: Bags) -> Tensor:
        rows = torch.from_numpy(bags.rows).to(self.weight.device)
        weights = torch.from_numpy(bags.weights).to(self.weight)
        return functional.embedding_bag(rows, self.weight, mode="sum", per_sample_weights=weights)


class PooledConvolution(nn.Module):
    """Convolutions of several widths, max-pooled over a text that is zero-padded at both ends.

    One all-padding window always takes part, so a batch's padding never changes the result.
    """

    def __init__(self, dimensions: int, widths: Sequence[int], filters: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(nn.Conv1d(dimensions, filters, w) for w in widths)
        self.size = filters * len(widths)

    def forward(self, vectors: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
        """(texts, size) from `vectors` (tokens, dimensions), whose row 0 must be zero."""
        layers = [layer for layer in self.convolutions if isinstance(layer, nn.Conv1d)]
        return torch.cat([_pool(layer, vectors, ids, lengths) for layer in layers], 1).relu()


def _pool(layer: nn.Conv1d, vectors: Tensor, ids: Tensor, lengths: Tensor) -> Tensor:
    filters, _, width = layer.weight.shape
    # Row `token * width + tap` holds what that token adds to a window when it is under that tap.
    table = (vectors @ layer.weight.permute(1, 2, 0).flatten(1)).view(-1, filters)
    padded = functional.pad(ids, (width, width - 1))
    return _BestWindow.apply(table, padded * width, lengths + width, width) + layer.bias


def best_windows(table: Tensor, rows: Tensor, counts: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """For each text and filter, the greatest sum over a window, and where that window starts.

    `rows` is each token's first in `table`, and `counts` is each text's count of windows.
    """
    filters, taps = table.shape[1], torch.arange(width, device=rows.device)
    windows = rows.unfold(1, width, 1)
    pooled, best = table.new_empty(len(rows), filters), rows.new_empty(len(rows), filters)
    order = counts.argsort(descending=True)
    while len(order):
        steps = int(counts[order[0]])
        count = max(1, WINDOWS_PER_CHUNK // steps)
        texts, order = order[:count], order[count:]
        bags = (windows[texts, :steps] + taps).view(-1, width)
        sums = functional.embedding_bag(bags, table.detach(), mode="sum")
        # Two-dimensional pooling has a vectorised kernel for this layout; `max` has none.
        image = sums.view(len(texts), steps, 1, filters).permute(0, 3, 1, 2)
        top, where = functional.max_pool2d(image, (steps, 1), return_indices=True)
        pooled[texts], best[texts] = top.flatten(1), where.flatten(1)
    return pooled, best


class _BestWindow(torch.autograd.Function):
    """The sums of `best_windows`. Only the best window has a gradient."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: Tensor, counts: Tensor, width: int) -> Tensor:
        pooled, best = best_windows(table, rows, counts, width)
        context.save_for_backward(rows, best)
        context.shape, context.width = table.shape, width
        return pooled

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        rows, best = context.saved_tensors
        total = gradient.new_zeros(context.shape)
        for tap in range(context.width):
            total[tap:].scatter_add_(0, rows[:, tap:].gather(1, best), gradient)
        return total, None, None, None
