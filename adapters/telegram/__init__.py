"""Middleware, filters and an outgoing guard for python-telegram-bot. The ready bot is in `bot`."""

from emoguard.models.errors import needs_extra

with needs_extra("telegram"):
    from emoguard.adapters.telegram.filters import EmotionFilter, HeatFilter, LabelFilter, RouteFilter
    from emoguard.adapters.telegram.messages import conversation_of, speaker_of
    from emoguard.adapters.telegram.middleware import Middleware, advice_of
    from emoguard.adapters.telegram.outgoing import Decision, HeatedDraft, MessageHeldError, unchecked

__all__ = [
    "Decision",
    "EmotionFilter",
    "HeatFilter",
    "HeatedDraft",
    "LabelFilter",
    "MessageHeldError",
    "Middleware",
    "RouteFilter",
    "advice_of",
    "conversation_of",
    "speaker_of",
    "unchecked",
]
