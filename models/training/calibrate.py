"""Fits the network's last layer, and the thresholds, to the dev split."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve
from torch import Tensor
from torch.nn import functional

from emoguard.models.batching import Ids, batches, in_batches, input_of
from emoguard.models.folder import TABLES
from emoguard.models.labels import (
    ANGRY_COLUMN,
    EMOTION_COLUMNS,
    EMOTIONS,
    HEATED_COLUMN,
    LABEL_COLUMNS,
    LABELS,
    RATED_COLUMNS,
    TRAINING_COLUMNS,
    Floats,
)
from emoguard.models.network import Network, probabilities
from emoguard.models.thresholds import Thresholds, least_threshold
from emoguard.models.tokenizer import Tokenizer
from emoguard.models.training.data import Example

FALSE_WARNINGS = 0.005  # the most, at normal sensitivity, among messages that are not angry
EMOTIONAL_WEIGHT = 1.5  # of a row in fitting the classes: F1 is best where a little under even odds is a yes
CHAT_SHARE = 0.2  # of each head; the rest is its output in the style of GoEmotions, whose labels are people's


def calibrate(
    network: Network, tables: dict[str, Floats], tokenizer: Tokenizer, chat: Sequence[Example], rated: Sequence[Example]
) -> Thresholds:
    """A temperature and a bias for each class, Platt scaling for `heated`, and a blend of each head's two outputs."""
    logits = _logits(network, tables, tokenizer, [*chat, *rated])
    labels = np.stack([example.target for example in chat])
    emotions = np.vstack([labels[:, EMOTION_COLUMNS], [example.target[RATED_COLUMNS] for example in rated]])
    shares = np.array([1.0] * len(chat) + [len(chat) / len(rated)] * len(rated))  # the two styles count alike
    weight, bias = network.calibration.weight.zero_(), network.calibration.bias

    scale, bias[LABEL_COLUMNS] = _class_scaling(logits[: len(chat), LABEL_COLUMNS], labels[:, LABEL_COLUMNS])
    weight[LABEL_COLUMNS, LABEL_COLUMNS] = scale * torch.eye(len(LABELS))

    def platt(column: int, mix: Tensor, truth: Floats) -> None:
        fitted = LogisticRegression().fit((logits[: len(truth)] @ mix)[:, None].numpy(), truth, shares[: len(truth)])
        weight[column], bias[column] = float(fitted.coef_[0, 0]) * mix, float(fitted.intercept_[0])

    only = torch.eye(TRAINING_COLUMNS)
    platt(HEATED_COLUMN, only[HEATED_COLUMN], labels[:, HEATED_COLUMN])
    for at, truth in enumerate(emotions.T):
        column = EMOTION_COLUMNS.start + at
        platt(column, torch.lerp(only[RATED_COLUMNS.start + at], only[column], CHAT_SHARE), truth)

    found = probabilities(network.calibration(logits)).numpy()
    heated = found[: len(chat), HEATED_COLUMN]
    allowed = least_threshold(heated[labels[:, ANGRY_COLUMN] == 0].tolist(), FALSE_WARNINGS)
    normal = max(_best_threshold(labels[:, HEATED_COLUMN], heated), allowed)
    detected = [_best_threshold(*pair, shares) for pair in zip(emotions.T, found[:, EMOTION_COLUMNS].T, strict=True)]
    return Thresholds.warning_at(normal, dict(zip(EMOTIONS, detected, strict=True)))


@torch.no_grad()
def _logits(network: Network, tables: dict[str, Floats], tokenizer: Tokenizer, examples: Sequence[Example]) -> Tensor:
    def run(text: Ids, context: Ids) -> Floats:
        arrays = (*(tables[name] for name in TABLES), text, context)
        return network.logits(network.features(*map(torch.from_numpy, arrays))).numpy()

    inputs = [input_of(example.message, tokenizer) for example in examples]
    return torch.from_numpy(in_batches(run, inputs, batches(inputs, 256)))


def _class_scaling(logits: Tensor, truth: Floats) -> tuple[Tensor, Tensor]:
    scale, bias = torch.ones(1, requires_grad=True), torch.zeros(len(LABELS), requires_grad=True)
    optimiser = torch.optim.Adam([scale, bias], 0.02)
    weights = torch.tensor([1.0 if label == "others" else EMOTIONAL_WEIGHT for label in LABELS])
    for _ in range(300):
        optimiser.zero_grad()
        torch.autograd.backward(functional.cross_entropy(logits * scale + bias, torch.from_numpy(truth), weights))
        optimiser.step()
    return scale.detach(), bias.detach()


def _best_threshold(truth: Floats, scores: Floats, shares: object = None) -> float:
    """The middle of the thresholds whose F1 is within a point of the best: the peak itself is mostly noise."""
    precision, recall, thresholds = precision_recall_curve(truth, scores, sample_weight=shares)
    f1 = (2 * precision * recall / (precision + recall + 1e-9))[:-1]
    return round(float(np.median(thresholds[f1 >= f1.max() - 0.01])), 3)
