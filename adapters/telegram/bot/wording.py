"""Readings, moods and people, put for a person in a chat."""

from telegram import Message

from emoguard.mood import Mood, signal_of
from emoguard.policy import HUMAN, Advice
from emoguard.scorer import Reading

_FEELINGS = {"angry": "🔴 Angry", "sad": "🔵 Sad", "afraid": "🟠 Worried", "happy": "🟢 Happy", "calm": "⚪ Calm"}
UNREAD = "⚪ Not read"


def feeling(reading: Reading) -> str:
    signal = signal_of(reading)
    if signal is None:
        return UNREAD
    return _FEELINGS[signal.feeling] + (f" ({', '.join(reading.detected)})" if reading.detected else "")


def mood_line(mood: Mood) -> str:
    return f"{_FEELINGS[mood.feeling]} · upset {mood.level:.0%}, {mood.trend}"


def name_of(message: Message) -> str:
    """On one line, and with nothing that could reorder the words around it."""
    sender = message.sender_chat or message.from_user or message.chat
    name = sender.full_name or (message.sender_chat or message.chat).title or ""
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    return f"{name} (@{sender.username})" if sender.username else name


def customer_line(message: Message) -> str:
    return f"#id{message.chat_id} {name_of(message)}"


def card(message: Message, advice: Advice | None, *, warned: bool) -> str:
    """The header of a customer's message in the staff chat. The name comes last, where it can pose as nothing."""
    facts = [feeling(advice.reading), f"priority {advice.priority:.0%}"] if advice else [UNREAD]
    notes = {
        "needs a person": advice and advice.route == HUMAN,
        "forwarded": message.forward_origin,
        "edited": message.edit_date,
        "sent after a warning": warned,
    }
    return " · ".join([*facts, *(note for note, holds in notes.items() if holds), customer_line(message)])
