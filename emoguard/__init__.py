"""Tells a bot how the person in a chat feels."""

from emoguard.faults import fault_counts
from emoguard.guard import Guard
from emoguard.models.errors import DeviceError, EmoguardError, InputError, MissingExtraError, ModelError, TooLongError
from emoguard.mood import Decay, Mood
from emoguard.policy import Advice, Policy, Rule, Verdict
from emoguard.scorer import Reading, Scorer
from emoguard.store import MemoryStore, Store

__version__ = "0.1.0"

__all__ = [
    "Advice",
    "Decay",
    "DeviceError",
    "EmoguardError",
    "Guard",
    "InputError",
    "MemoryStore",
    "MissingExtraError",
    "ModelError",
    "Mood",
    "Policy",
    "Reading",
    "Rule",
    "Scorer",
    "Store",
    "TooLongError",
    "Verdict",
    "fault_counts",
]
