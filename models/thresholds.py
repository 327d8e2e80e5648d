"""Where a probability becomes a yes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from emoguard.models.labels import Emotion


@dataclass(frozen=True)
class Thresholds:
    heated: float  # where normal sensitivity warns
    very_heated: float  # where low sensitivity warns
    emotions: Mapping[Emotion, float]

    @classmethod
    def warning_at(cls, heated: float, emotions: Mapping[Emotion, float]) -> "Thresholds":
        return cls(heated, round((1 + heated) / 2, 3), emotions)


def least_threshold(calm_scores: Sequence[float], rate: float) -> float:
    """The lowest, in thousandths, that at most `rate` of these scores reach."""
    allowed = math.floor(rate * len(calm_scores) + 1e-9)
    highest_spared = sorted(calm_scores, reverse=True)[allowed] if allowed < len(calm_scores) else 0.0
    return min((math.floor(highest_spared * 1000) + 1) / 1000, 1.0)
