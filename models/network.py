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
    semantic_lstm: int = 96
    sentiment_lstm: int = 24
    context_semantic_lstm: int = 64
    context_sentiment_lstm: int = 16
    gru: int = 72
    hidden: int = 128
    head: int = 24
    attention: bool = True  # from each token of the text to the earlier turns


class Network(nn.Module):
    """An SS-LSTM over three turns, and seven heads that share a BiGRU.

    Ids are time-major, and padded at the end. Texts may be padded only where `ragged` is set.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.semantic = nn.LSTM(sizes.semantic, sizes.semantic_lstm, bidirectional=True)
        self.sentiment = nn.LSTM(sizes.sentiment, sizes.sentiment_lstm, bidirectional=True)
        self.context_semantic = nn.LSTM(sizes.semantic, sizes.context_semantic_lstm)
        self.context_sentiment = nn.LSTM(sizes.sentiment, sizes.context_sentiment_lstm)
        channels = 2 * (sizes.semantic_lstm + sizes.sentiment_lstm)
        earlier = sizes.context_semantic_lstm + sizes.context_sentiment_lstm
        self.query = nn.Linear(channels, earlier) if sizes.attention else None
        self.gru = nn.GRU(channels + earlier * sizes.attention, sizes.gru, bidirectional=True)
        self.head_inputs = 4 * sizes.gru + earlier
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

    def encoders(self) -> list[nn.Module]:
        """The layers that `features` uses."""
        layers = self.semantic, self.sentiment, self.context_semantic, self.context_sentiment, self.query, self.gru
        return [layer for layer in layers if layer is not None]

    def features(
        self, semantic: Tensor, sentiment: Tensor, text: Tensor, context: Tensor, *, ragged: bool = False
    ) -> Tensor:
        """`semantic` and `sentiment` are the tables of vectors that the ids index."""
        texts = _RaggedTexts(text) if ragged else _EvenTexts()
        channels = (self.semantic, semantic), (self.sentiment, sentiment)
        now = torch.cat([texts.read(layer, embedding(text, table)) for layer, table in channels], 2)
        channels = (self.context_semantic, semantic), (self.context_sentiment, sentiment)
        earlier = torch.cat([layer(embedding(context, table))[0] for layer, table in channels], 2)
        absent = (context == PAD).unsqueeze(2)  # these LSTMs are one-way, so padding comes after all that they read
        informed = now if self.query is None else torch.cat([now, _attended(self.query(now), earlier, absent)], 2)
        latent = texts.read(self.gru, informed)
        pooled = texts.highest(now), texts.highest(latent), texts.mean(latent)
        return torch.cat([*pooled, earlier.masked_fill(absent, -1.0).max(0).values], 1)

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

    def answers(self, features: Tensor) -> Tensor:
        return probabilities(self.calibration(self.logits(features)))

    def forward(self, semantic: Tensor, sentiment: Tensor, text: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """The probabilities, and the features that they came from."""
        features = self.features(semantic, sentiment, text, context)
        return self.answers(features), features


class _EvenTexts:
    """A batch of texts of one length."""

    def read(self, layer: nn.RNNBase, inputs: Tensor) -> Tensor:
        states: Tensor = layer(inputs)[0]
        return states

    def highest(self, states: Tensor) -> Tensor:
        return states.max(0).values

    def mean(self, states: Tensor) -> Tensor:
        return states.mean(0)


class _RaggedTexts(_EvenTexts):
    """A batch of padded texts, each read as if it were alone. Unlike packed sequences, its shapes are fixed."""

    def __init__(self, text: Tensor) -> None:
        self._absent = (text == PAD).unsqueeze(2)
        self._lengths = (~self._absent).sum(0)

    def read(self, layer: nn.RNNBase, inputs: Tensor) -> Tensor:
        """Padding must come last in each direction, so the backward one reads a copy that has it at the start."""
        rows, size = inputs.shape[1], layer.hidden_size
        states = super().read(layer, torch.cat([inputs, _rolled(inputs, self._lengths)], 1))
        return torch.cat([states[:, :rows, :size], _rolled(states[:, rows:, size:], -self._lengths)], 2)

    def highest(self, states: Tensor) -> Tensor:
        return super().highest(states.masked_fill(self._absent, -1.0))

    def mean(self, states: Tensor) -> Tensor:
        return states.masked_fill(self._absent, 0.0).sum(0) / self._lengths


def _rolled(states: Tensor, steps: Tensor) -> Tensor:
    """Each row moved earlier in time by its own number of steps, wrapping round."""
    times = torch.arange(len(states), device=states.device).view(-1, 1, 1)
    return states.gather(0, ((times + steps) % len(states)).expand_as(states))


def _attended(queries: Tensor, earlier: Tensor, absent: Tensor) -> Tensor:
    """For each token, the states of the earlier turns, weighted by how well they match its query."""
    matches = (queries.transpose(0, 1) @ earlier.permute(1, 2, 0)).masked_fill(absent.permute(1, 2, 0), -1e4)
    return (matches.softmax(2) @ earlier.transpose(0, 1)).transpose(0, 1)


def network_of(model: ModelFolder) -> Network:
    network = Network(Sizes(**model.manifest["sizes"]))
    network.load_state_dict({name: torch.tensor(array) for name, array in model.weights.items()})
    return network


def probabilities(logits: Tensor) -> Tensor:
    return torch.cat([logits[:, LABEL_COLUMNS].softmax(1), logits[:, HEATED_COLUMN:].sigmoid()], 1)
