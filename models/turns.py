"""A message and its earlier turns, checked and cut to what the model reads."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from emoguard.models.errors import InputError, TooLongError

MAX_CHARACTERS = 100_000
CONTEXT_TURNS = 2
CONTEXT_CHARACTERS = 200

_SEQUENCE, _MAPPING = (list, Sequence), (dict, Mapping)  # the usual type first: an abstract one is slow to check

Context = Sequence[str | Mapping[str, Any]]
"""Earlier turns, oldest first: plain strings, or mappings with `speaker` and `text`."""


class EarlierTurn(NamedTuple):
    own: bool  # written by the author of the message being scored
    text: str


class Message(NamedTuple):
    text: str
    context: tuple[EarlierTurn, ...] = ()


def cut_turn(text: str) -> str:
    """The part of an earlier turn that counts: its end."""
    return text[-CONTEXT_CHARACTERS:]


def make_message(text: object, context: object = None, speaker: object = None) -> Message:
    """Check a caller's values, and work out who wrote each earlier turn."""
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise TooLongError(f"text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if context is None:
        return Message(text)
    if isinstance(context, str | bytes) or not isinstance(context, _SEQUENCE):
        raise InputError(f"context must be a list of turns, not {type(context).__name__}")
    turns = [_speaker_and_text(context[-back]) for back in range(1, min(len(context), CONTEXT_TURNS) + 1)]
    earlier = []
    for back, (who, said) in enumerate(turns):
        if who is None:
            own = back % 2 == 1
        elif speaker is None:
            own = who != turns[0][0]
        else:
            own = who == str(speaker)
        earlier.append(EarlierTurn(own, cut_turn(said)))
    return Message(text, tuple(reversed(earlier)))


def message_from_row(row: object) -> Message:
    """Read a plain string, or a mapping with `text` and optionally `context` and `speaker`."""
    if not isinstance(row, _MAPPING):
        return make_message(row)
    if "text" not in row:
        raise InputError("the row has no 'text'")
    return make_message(row["text"], row.get("context"), row.get("speaker"))


def _speaker_and_text(turn: object) -> tuple[str | None, str]:
    if isinstance(turn, str):
        return None, turn
    if isinstance(turn, _MAPPING) and isinstance(text := turn.get("text"), str):
        speaker = turn.get("speaker")
        return None if speaker is None else str(speaker), text
    raise InputError("each context turn must be a string, or a mapping with a string 'text'")
