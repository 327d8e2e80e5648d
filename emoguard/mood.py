"""How one person has felt over their recent turns."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from emoguard.scorer import Reading
from emoguard.validation import check_number

Feeling = Literal["calm", "happy", "angry", "sad", "afraid"]
Trend = Literal["rising", "steady", "easing"]

UPSET: tuple[Feeling, ...] = ("angry", "sad", "afraid")
_TREND_STEP = 0.05
_FADED = 0.1  # below this level a person is no longer called upset


@dataclass(frozen=True, slots=True)
class Mood:
    level: float = 0.0  # 0 is calm, 1 is as upset as can be
    trend: Trend = "steady"  # what the latest turn did to the level
    streak: int = 0  # upset turns running: angry ones, or sad and afraid ones
    feeling: Feeling = "calm"  # the latest one shown, while it lasts


class Signal(NamedTuple):
    """What one turn adds to a mood."""

    feeling: Feeling
    strength: float = 0.0


def signal_of(reading: Reading) -> Signal | None:
    """None for a turn that the model could not read: it is no evidence of calm."""
    if not reading.readable:
        return None
    if reading.label == "angry":
        return Signal("angry", 0.55 * reading.scores["angry"] + 0.3 * reading.heated)
    if reading.label == "sad":
        return Signal("sad", 0.55 * reading.scores["sad"])
    if reading.label == "happy":
        return Signal("happy")
    if "fear" in reading.detected:
        return Signal("afraid", 0.55 * reading.emotions["fear"])
    return Signal("calm")


@dataclass(frozen=True)
class Decay:
    """How quickly a mood fades."""

    per_turn: float = 0.6  # the share of the level that outlasts a turn
    half_life: float = 1800.0  # seconds in which the level halves
    streak_gap: float = 3600.0  # a longer silence, in seconds, ends a streak

    def __post_init__(self) -> None:
        check_number("per_turn", self.per_turn, 0, 1)
        check_number("half_life", self.half_life, 0.001)
        check_number("streak_gap", self.streak_gap, 0)

    def after_silence(self, mood: Mood, seconds: float) -> Mood:
        level = mood.level * 0.5 ** (max(seconds, 0.0) / self.half_life)
        if seconds > self.streak_gap:
            return Mood(level, "steady", 0, _lasting(mood.feeling, level))
        return Mood(level, mood.trend, mood.streak, mood.feeling)

    def after_turn(self, mood: Mood, signal: Signal | None) -> Mood:
        if signal is None:
            return mood
        level = 1 - (1 - mood.level * self.per_turn) * (1 - signal.strength)
        change = level - mood.level
        trend: Trend = "rising" if change > _TREND_STEP else "easing" if change < -_TREND_STEP else "steady"
        if signal.feeling in UPSET:
            same_kind = (signal.feeling == "angry") == (mood.feeling == "angry")
            return Mood(level, trend, mood.streak + 1 if same_kind else 1, signal.feeling)
        return Mood(level, trend, 0, "happy" if signal.feeling == "happy" else _lasting(mood.feeling, level))


def _lasting(feeling: Feeling, level: float) -> Feeling:
    return feeling if feeling in UPSET and level >= _FADED else "calm"
