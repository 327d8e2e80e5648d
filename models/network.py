"""The one definition of the network. The CPU runtime runs its ONNX export; the GPU runtime runs it as it is."""

from collections.abc import Callable
from dataclasses import dataclass

from emoguard.models.errors import needs_extra
from emoguard.models.folder import ModelFolder
from emoguard.models.labels import COLUMNS, EMOTIONS, HEATED_COLUMN, LABEL_COLUMNS, TRAINING_COLUMNS
from emoguard.models.tokenizer import PAD

with needs_extra("gpu"):
    import torch
    from torch import Tensor, nn
    from torch.nn.functional import embedding


@dataclass(frozen=True)
class Sizes:
    semantic: int = 128
    sentiment: int = 32
    semantic_lstm: int = 80
    sentiment_lstm: int = 24
    context_semantic_lstm: int = 40
    context_sentiment_lstm: int = 16
    gru: int = 56
    hidden: int = 128
    head: int = 24


class Network(nn.Module):
    """An SS-LSTM over three turns, and seven heads that share a BiGRU.

    Ids are time-major. The texts of a batch have one length, so none is padded and none can affect another.
    Contexts are padded at the end, where their one-way LSTMs have finished with the real tokens.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.semantic = nn.LSTM(sizes.semantic, sizes.semantic_lstm, bidirectional=True)
        self.sentiment = nn.LSTM(sizes.sentiment, sizes.sentiment_lstm, bidirectional=True)
        self.context_semantic = nn.LSTM(sizes.semantic, sizes.context_semantic_lstm)
        self.context_sentiment = nn.LSTM(sizes.sentiment, sizes.context_sentiment_lstm)
        channels = 2 * (sizes.semantic_lstm + sizes.sentiment_lstm)
        self.gru = nn.GRU(channels, sizes.gru, bidirectional=True)
        self.head_inputs = 4 * sizes.gru + sizes.context_semantic_lstm + sizes.context_sentiment_lstm
        self.feature_count = channels + self.head_inputs
        self.classifier = nn.Sequential(
            nn.Linear(self.feature_count, sizes.hidden), nn.ReLU(), nn.Linear(sizes.hidden, HEATED_COLUMN + 1)
        )
        # Each head has its own slice of `head_hidden`, and an output for each of the two styles of labelling.
        self.head_hidden = nn.Linear(self.head_inputs, len(EMOTIONS) * sizes.head)
        self.head_weight = nn.Parameter(torch.randn(2, len(EMOTIONS), sizes.head) / sizes.head)
        self.head_bias = nn.Parameter(torch.full((2, len(EMOTIONS)), -3.0))
        self.calibration = nn.Linear(TRAINING_COLUMNS, COLUMNS).requires_grad_(False)
        with torch.no_grad():
            self.calibration.weight.copy_(torch.eye(COLUMNS, TRAINING_COLUMNS))
            self.calibration.bias.zero_()

    def features(self, semantic: Tensor, sentiment: Tensor, text: Tensor, context: Tensor) -> Tensor:
        """`semantic` and `sentiment` are the tables of vectors that the ids index."""
        now = torch.cat([self.semantic(embedding(text, semantic))[0], self.sentiment(embedding(text, sentiment))[0]], 2)
        earlier = torch.cat(
            [
                self.context_semantic(embedding(context, semantic))[0],
                self.context_sentiment(embedding(context, sentiment))[0],
            ],
            2,
        ).masked_fill((context == PAD).unsqueeze(2), -1.0)
        latent = self.gru(now)[0]
        return torch.cat([now.max(0).values, latent.max(0).values, latent.mean(0), earlier.max(0).values], 1)

    def features_from(
        self, vectors: Callable[[Tensor], tuple[Tensor, Tensor]], text: Tensor, context: Tensor
    ) -> Tensor:
        """For training, which asks `vectors` for this batch's tokens alone. Id 0 is among them, so padding keeps it."""
        used, ids = torch.unique(torch.cat([torch.zeros_like(text[:1]), text, context]), return_inverse=True)
        return self.features(*vectors(used), ids[1 : len(text) + 1], ids[len(text) + 1 :])

    def logits(self, features: Tensor) -> Tensor:
        """Uncalibrated, in the columns that training uses."""
        hidden = self.head_hidden(features[:, -self.head_inputs :]).relu().reshape(-1, 1, *self.head_weight.shape[1:])
        heads = (hidden * self.head_weight).sum(3) + self.head_bias
        return torch.cat([self.classifier(features), heads.flatten(1)], 1)

    def forward(self, semantic: Tensor, sentiment: Tensor, text: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """The probabilities, and the features that they came from."""
        features = self.features(semantic, sentiment, text, context)
        return probabilities(self.calibration(self.logits(features))), features


def network_of(model: ModelFolder) -> Network:
    network = Network(Sizes(**model.manifest["sizes"]))
    network.load_state_dict({name: torch.tensor(array) for name, array in model.weights.items()})
    return network


def probabilities(logits: Tensor) -> Tensor:
    return torch.cat([logits[:, LABEL_COLUMNS].softmax(1), logits[:, HEATED_COLUMN:].sigmoid()], 1)
