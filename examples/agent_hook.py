"""The same angry conversation, without and with the hook. Run: python examples/agent_hook.py

No API key is needed: `scripted_model` stands in for an LLM, and picks its reply by the guidance that it is given.
"""

from collections.abc import Callable
from typing import Any

from emoguard import Policy
from emoguard.adapters.agent import EmotionHook, Guided

Messages = list[dict[str, str]]

CUSTOMER = (
    "Where is my order?",
    "You said that yesterday, you useless idiot",
    "This is ridiculous, I am so angry with you",
    "You are the worst, stupid useless bot",
)


def scripted_model(messages: Messages) -> str:
    if Policy().guidance["deescalate"] in messages[-1]["content"]:
        return "It is late, and I'm sorry. I can send a new one today or refund you."
    return "Great news, it's on its way! Have a wonderful day!"


def hand_over(turn: Guided[Any]) -> str:
    return "I'm bringing in a colleague, who will reply here."  # a real bot would also open a ticket


def converse(title: str, reply: Callable[[Messages], str]) -> None:
    print(title)
    messages: Messages = []
    for text in CUSTOMER:
        messages.append({"role": "user", "content": text})
        messages.append({"role": "assistant", "content": reply(messages)})
        print(f"  user: {text}\n  bot:  {messages[-1]['content']}")


if __name__ == "__main__":
    hook = EmotionHook(on_handover=hand_over)
    converse("Without the hook", scripted_model)
    converse("With the hook", hook(scripted_model))
