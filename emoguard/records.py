"""A conversation as versioned JSON, for a store outside the process."""

import json
from typing import Any

from emoguard.conversation import Conversation, Entry, Person, Turn
from emoguard.inbox import Wait
from emoguard.mood import Mood, Signal
from emoguard.store import StoreError

FORMAT = 1


def encode(conversation: Conversation) -> bytes:
    """Named tuples are written as lists, so a change to their fields is a new format."""
    record = {"format": FORMAT, **conversation._asdict()}
    text = json.dumps(record, default=_mood_fields, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="surrogatepass")


def decode(data: bytes) -> Conversation:
    try:
        record = json.loads(data)
        if (found := int(record["format"])) != FORMAT:
            raise StoreError(f"a stored conversation has format {found}, and this release reads format {FORMAT}")
        people = {name: _person(*fields) for name, fields in record["people"].items()}
        return Conversation(people, tuple(Turn(*fields) for fields in record["turns"]), record["at"])
    except (AttributeError, KeyError, TypeError, ValueError):
        raise StoreError("a stored conversation is damaged") from None


def _mood_fields(mood: Mood) -> tuple[object, ...]:
    return mood.level, mood.trend, mood.streak, mood.feeling


def _person(role: Any, ledger: Any, mood: Any, settled: int, held: bool, wait: Any) -> Person:
    entries = tuple(
        Entry(message_id, checksum, at, signal and Signal(*signal), Mood(*before))
        for message_id, checksum, at, signal, before in ledger
    )
    return Person(role, entries, Mood(*mood), settled, held, wait and Wait(*wait))
