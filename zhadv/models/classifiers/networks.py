"""The papers' networks: an embedding, one of several encoders, and a linear layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.layers import Attention, BiRecurrent, Tokens, with_positions
from zhadv.models.convolution import PooledConvolution, TokenEmbedding
from zhadv.runtime.classifiers.inputs import Batch
from zhadv.runtime.classifiers.vocabulary import TokenBatch

WIDTHS = (2, 3, 4, 5)
TOKEN_DROPOUT = 0.1
VECTOR_DROPOUT = 0.2
DROPOUT = 0.5


class TextCNN(nn.Module):
    def __init__(self, settings: TrainSettings) -> None:
        super().__init__()
        self.convolution = PooledConvolution(settings.dimensions, WIDTHS, settings.hidden)
        self.size = self.convolution.size

    def forward(self, tokens: Tokens) -> Tensor:
        return self.convolution(*tokens)


class FinalStates(nn.Module):
    def __init__(self, settings: TrainSettings, cell: type[nn.GRU | nn.LSTM]) -> None:
        super().__init__()
        self.recurrent = BiRecurrent(cell, settings.dimensions, settings.hidden)
        self.size = self.recurrent.size

    def forward(self, tokens: Tokens) -> Tensor:
        return self.recurrent(tokens)[1]


class AttendedStates(FinalStates):
    def __init__(self, settings: TrainSettings, cell: type[nn.GRU | nn.LSTM]) -> None:
        super().__init__(settings, cell)
        self.attention = Attention(self.size)

    def forward(self, tokens: Tokens) -> Tensor:
        states, _ = self.recurrent(tokens)
        return (self.attention(states, tokens.mask()) * states).sum(1)


class RCNN(FinalStates):
    def forward(self, tokens: Tokens) -> Tensor:
        states, _ = self.recurrent(tokens)
        return states.masked_fill(~tokens.mask(), -torch.inf).max(1).values


class PEAGCNN(nn.Module):
    def __init__(self, settings: TrainSettings) -> None:
        super().__init__()
        self.position = settings.position
        self.sequence = AttendedStates(settings, nn.GRU)
        self.phrases = TextCNN(settings)
        self.attention = Attention(settings.hidden)
        self.size = self.sequence.size + self.phrases.size

    def forward(self, tokens: Tokens) -> Tensor:
        if self.position:
            tokens = with_positions(tokens)
        pooled = self.phrases(tokens).unflatten(1, (len(WIDTHS), -1))
        # Scaled so that even attention leaves the pooled outputs as they are.
        phrases = self.attention(pooled) * pooled * len(WIDTHS)
        return torch.cat([self.sequence(tokens), phrases.flatten(1)], 1)


def _encoder(settings: TrainSettings) -> TextCNN | FinalStates | PEAGCNN:
    cell = nn.LSTM if "lstm" in settings.model else nn.GRU
    match settings.model:
        case "textcnn":
            return TextCNN(settings)
        case "peagcnn":
            return PEAGCNN(settings)
        case "rcnn":
            return RCNN(settings, nn.LSTM)
        case "bigru-att" | "bilstm-att":
            return AttendedStates(settings, cell)
    return FinalStates(settings, cell)


class Network(nn.Module):
    def __init__(self, settings: TrainSettings, features: int, labels: int, surface: int) -> None:
        super().__init__()
        self.embedding = TokenEmbedding(features, settings.dimensions)
        self.encoder = _encoder(settings)
        extras = settings.dimensions + surface if settings.model == "ssu-bg" else 0
        self.head = nn.Linear(self.encoder.size + extras, labels)

    def forward(self, batch: Batch) -> Tensor:
        parts = [self.encoder(self._embed(batch.texts))]
        if batch.endings is not None:
            endings = self._embed(batch.endings)
            parts.append(endings.sequences().sum(1) / endings.lengths[:, None])
            parts.append(torch.from_numpy(batch.surface).to(parts[0]))
        return self.head(functional.dropout(torch.cat(parts, 1), DROPOUT, self.training))

    def _embed(self, batch: TokenBatch) -> Tokens:
        # Dropout on each distinct token, not each position, costs far fewer random numbers.
        vectors = functional.dropout(self.embedding(batch.bags), VECTOR_DROPOUT, self.training)
        ids = torch.from_numpy(batch.ids).to(vectors.device)
        if self.training:
            ids = ids * (torch.rand(ids.shape, device=ids.device) >= TOKEN_DROPOUT)
        return Tokens(vectors, ids, torch.from_numpy(batch.lengths).to(ids).clamp(min=1))
