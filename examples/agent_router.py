"""A bot with no LLM that answers by mood. Run: python examples/agent_router.py"""

from emoguard import Advice
from emoguard.adapters.agent import Router


def call_staff(text: str, advice: Advice) -> str:
    return "I have called a colleague." if advice.escalated else "A colleague is on the way."


if __name__ == "__main__":
    router = Router({"default": "We are open from 9 to 5.", "human": call_staff}, openers=True)
    for text in ("what time do you open?", "you are a useless idiot", "I hate you, stupid bot", "you useless moron"):
        print(f"user: {text}\nbot:  {router.reply(text, conversation='c1')}")
