"""The TextCNN encoder, computed once for each distinct token instead of once for each position."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhadv.models.vocabulary import Bags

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
    taps = torch.arange(width, device=ids.device)
    windows = functional.pad(ids, (width, width - 1)).unfold(1, width, 1)
    pooled = table.new_empty(len(ids), filters)
    best = ids.new_empty(len(ids), filters)
    order = lengths.argsort(descending=True)
    with torch.no_grad():
        while len(order):
            steps = int(lengths[order[0]]) + width
            count = max(1, WINDOWS_PER_CHUNK // steps)
            rows, order = order[:count], order[count:]
            bags = (windows[rows, :steps] * width + taps).view(-1, width)
            sums = functional.embedding_bag(bags, table.detach(), mode="sum")
            # Two-dimensional pooling has a vectorised kernel for this layout; `max` has none.
            image = sums.view(len(rows), steps, 1, filters).permute(0, 3, 1, 2)
            top, where = functional.max_pool2d(image, (steps, 1), return_indices=True)
            pooled[rows], best[rows] = top.flatten(1), where.flatten(1)
    if table.requires_grad:
        # Only the winning windows have a gradient, so only they are recomputed with one.
        winners = windows.gather(1, best[..., None].expand(-1, -1, width)) * width + taps
        pooled = table.gather(0, winners.transpose(1, 2).flatten(0, 1))
        pooled = pooled.view(len(ids), width, filters).sum(1)
    assert layer.bias is not None
    return pooled + layer.bias
