"""Decides whether a bot's own reply fits the person it answers, and holds the wording for when it does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from emoguard.mood import UPSET, Mood
from emoguard.policy import DEFAULT, HUMAN, Advice, Verdict
from emoguard.validation import check_choice, check_texts

Problem = Literal["heated", "cheerful"]

CORRECTIONS = {
    "heated": "Your first draft came across as hostile. Be courteous, and neither blame nor insult the user.",
    "cheerful": "Your first draft was too cheerful for someone who is upset. Be calm and kind, and do not celebrate.",
}
REPLACEMENTS = {
    DEFAULT: "I want to get this right. Could you tell me a little more about what you need?",
    "deescalate": "I'm sorry about the trouble. Tell me what you need most, and I'll start there.",
    "comfort": "I'm so sorry. Take your time, and tell me what would help.",
    "reassure": "I understand that this is worrying. Tell me what concerns you most, and we'll start there.",
    HUMAN: "I'm sorry this has been so hard. Would you like to talk to a person?",
}
OPENERS = {
    "deescalate": "I'm sorry about the trouble.",
    "comfort": "I'm sorry to hear that.",
    "reassure": "I understand that this is worrying.",
    "celebrate": "That's good to hear!",
    HUMAN: "I'm sorry this has been so hard.",
}


def problem_with(reply: Verdict, mood: Mood) -> Problem | None:
    """`mood` is that of the person who is being answered."""
    if reply.warn:
        return "heated"
    if mood.feeling in UPSET and reply.reading.label == "happy" and "joy" in reply.reading.detected:
        return "cheerful"
    return None


@dataclass(frozen=True, kw_only=True)
class Tone:
    """Fixed wording for replies. Each mapping need hold only what differs from the defaults."""

    corrections: Mapping[str, str] = field(default_factory=dict)  # by problem: what a second attempt is told
    replacements: Mapping[str, str] = field(default_factory=dict)  # by route: sent in place of a draft
    openers: Mapping[str, str] = field(default_factory=dict)  # by route: put before a canned reply

    def __post_init__(self) -> None:
        for name, defaults in (("corrections", CORRECTIONS), ("replacements", REPLACEMENTS), ("openers", OPENERS)):
            object.__setattr__(self, name, defaults | check_texts(name, getattr(self, name)))
        for problem in self.corrections:
            check_choice("a key of corrections", problem, get_args(Problem))

    def replacement(self, advice: Advice) -> str:
        return self.replacements.get(advice.route, self.replacements[DEFAULT])

    def opened(self, reply: str, advice: Advice) -> str:
        """`reply` behind a line that fits the route. A calm user gets it as it is."""
        opener = self.openers.get(advice.route)
        return f"{opener} {reply}" if opener and reply else reply
