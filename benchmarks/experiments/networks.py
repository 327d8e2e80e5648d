"""The papers' own networks. Each takes time-major ids of a text and of its context, as the product's does."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emoguard.models.labels import LABEL_COLUMNS, LABELS
from emoguard.models.network import Network, Sizes

DROPOUT = 0.25


def frozen(vectors: np.ndarray, dropout: float = DROPOUT) -> nn.Module:
    return nn.Sequential(nn.Embedding.from_pretrained(torch.from_numpy(vectors)), nn.Dropout(dropout))


def head(inputs: int, hidden: int, outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs))


class Cnn(nn.Module):
    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.vectors = frozen(vectors)
        self.filters = nn.ModuleList(nn.Conv1d(vectors.shape[1], 48, width, padding=width - 1) for width in (1, 2, 3))
        self.head = head(3 * 48, 64, len(LABELS), DROPOUT)

    def forward(self, text: Tensor, context: Tensor) -> Tensor:
        vectors = self.vectors(text).permute(1, 2, 0)
        return self.head(torch.cat([functional.relu(each(vectors)).amax(2) for each in self.filters], 1))


class Lstms(nn.Module):
    """One channel is a plain LSTM. Two are the paper's SS-LSTM, which does not see the context."""

    def __init__(self, *channels: np.ndarray) -> None:
        super().__init__()
        self.channels = nn.ModuleList(nn.Sequential(frozen(v), nn.LSTM(v.shape[1], 96)) for v in channels)
        self.head = head(96 * len(channels), 64, len(LABELS), DROPOUT)

    def forward(self, text: Tensor, context: Tensor) -> Tensor:
        return self.head(torch.cat([channel(text)[0][-1] for channel in self.channels], 1))


class Ours(nn.Module):
    """The product's network, on the same frozen vectors as the others."""

    def __init__(self, semantic: np.ndarray, sentiment: np.ndarray) -> None:
        super().__init__()
        self.tables = nn.ModuleList([frozen(semantic), frozen(sentiment)])
        self.network = Network(Sizes(semantic.shape[1], sentiment.shape[1]))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, text: Tensor, context: Tensor) -> Tensor:
        features = self.network.features_from(lambda ids: [table(ids) for table in self.tables], text, context)
        return self.network.logits(self.dropout(features))[:, LABEL_COLUMNS]


class BiGru(nn.Module):
    def __init__(self, vectors: np.ndarray) -> None:
        super().__init__()
        self.vectors = frozen(vectors, 0.0)
        self.gru = nn.GRU(vectors.shape[1], 35, bidirectional=True)
        self.head = head(4 * 35, 70, 1, 0.5)

    def forward(self, text: Tensor, context: Tensor) -> Tensor:
        states = self.gru(self.vectors(text))[0]
        return self.head(torch.cat([states.amax(0), states.mean(0)], 1)).squeeze(1)
