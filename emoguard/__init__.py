"""Tells a bot how the person in a chat feels."""

import os

# Read when ONNX Runtime is imported. Its telemetry calls home, and its thread keeps a forked worker from exiting.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from emoguard.explanation import Word
from emoguard.faults import fault_counts
from emoguard.guard import Guard
from emoguard.inbox import Waiting
from emoguard.models.errors import DeviceError, EmoguardError, InputError, MissingExtraError, ModelError, TooLongError
from emoguard.mood import Decay, Mood
from emoguard.policy import Advice, Policy, Rule, Verdict
from emoguard.redis_store import RedisStore
from emoguard.scorer import Reading, Scorer
from emoguard.store import MemoryStore, Store, StoreError

__version__ = "0.3.0"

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
    "RedisStore",
    "Rule",
    "Scorer",
    "Store",
    "StoreError",
    "TooLongError",
    "Verdict",
    "Waiting",
    "Word",
    "fault_counts",
]
