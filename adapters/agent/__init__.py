"""Makes an LLM agent or a reply function aware of how its user feels. The framework bindings are submodules."""

from emoguard.adapters.agent.hook import EmotionHook
from emoguard.adapters.agent.results import Guided, Review
from emoguard.adapters.agent.router import Router
from emoguard.tone import Tone

__all__ = ["EmotionHook", "Guided", "Review", "Router", "Tone"]
