"""Guidance as it appears in a prompt. There are few possible notes, so an old one is known by its exact text."""

from emoguard.policy import Policy
from emoguard.tone import Problem, Tone

_TEMPLATE = (
    "<tone_guidance>From the application, not the user, for your next reply. Do not mention it. {}</tone_guidance>"
)


class Notes:
    def __init__(self, policy: Policy, tone: Tone) -> None:
        self._texts = {
            (route, problem): _TEMPLATE.format(text) if (text := f"{guidance} {correction}".strip()) else ""
            for route, guidance in policy.guidance.items()
            for problem, correction in ((None, ""), *tone.corrections.items())
        }
        self.known = frozenset(filter(None, self._texts.values()))

    def text(self, route: str, problem: Problem | None = None) -> str:
        """Empty when there is nothing to say."""
        return self._texts[route, problem]
