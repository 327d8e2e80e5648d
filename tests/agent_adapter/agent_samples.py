"""Unmistakable messages, and ways to build histories of them."""

from emoguard.policy import GUIDANCE

ANGRY = "you are a useless idiot"
SAD = "I feel so sad and lonely"
HAPPY = "I am so happy today!"
CALM = "what time do you open?"
PLAIN = "We open at nine."
RUDE = "You are a stupid, useless idiot."
CHEERFUL = "Yay, I am so happy today!"
DEESCALATE = GUIDANCE["deescalate"]


def user(content):
    return {"role": "user", "content": content}


def bot(content=PLAIN):
    return {"role": "assistant", "content": content}


def chat(*texts):
    """The user's turns, with an answer to each but the last."""
    return [message for text in texts for message in (user(text), bot())][:-1]


def tool_round(result="shipped", call_id="c1"):
    call = {"id": call_id, "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    return [{**bot(None), "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]


def notes_in(messages):
    return str(messages).count("<tone_guidance>")
