"""Turns a classifier's own labels into our columns."""

from collections.abc import Sequence

import torch
from torch import Tensor

from emoguard.models.errors import ModelError
from emoguard.models.labels import EMOTIONS, LABELS, Emotion

TEACHER_LABELS = (*LABELS, "heated", *EMOTIONS, *(f"rated_{emotion}" for emotion in EMOTIONS))

_NAMES: dict[Emotion, tuple[str, ...]] = {  # GoEmotions' labels, and the usual others
    "joy": ("joy", "amusement", "excitement", "pride", "relief", "happiness", "happy"),
    "sadness": ("sadness", "grief", "disappointment", "sad"),
    "anger": ("anger", "annoyance", "disgust", "angry"),
    "love": ("love",),
    "fear": ("fear", "nervousness"),
    "thankfulness": ("gratitude", "thankfulness"),
    "surprise": ("surprise",),
}


class MappedLabels:
    """Such a model has no `heated`, so its anger stands in."""

    def __init__(self, labels: Sequence[str], *, independent: bool) -> None:
        """`independent`: each label has a probability of its own, rather than a share of one."""
        self._independent = independent
        self._groups = torch.tensor([[label.lower() in _NAMES[name] for label in labels] for name in EMOTIONS])
        if not self._groups.any():
            raise ModelError(f"none of the model's labels names an emotion: {', '.join(labels[:10])}")

    def __call__(self, logits: Tensor) -> Tensor:
        each = (logits.sigmoid() if self._independent else logits.softmax(1))[:, None] * self._groups
        emotions = self._any(each)
        joy, sadness, anger, love = emotions.T[:4]
        classes = torch.stack([self._any(torch.stack([joy, love], 1)), sadness, anger], 1)
        classes = torch.cat([classes, 1 - self._any(classes)[:, None]], 1)
        return torch.cat([classes / classes.sum(1, keepdim=True), anger[:, None], emotions], 1)

    def _any(self, chances: Tensor) -> Tensor:
        """The probability of at least one along the last axis."""
        return 1 - (1 - chances).prod(-1) if self._independent else chances.sum(-1).clamp(max=1)
