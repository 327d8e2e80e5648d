"""Reads and rewrites replies and stream chunks: strings, and what the OpenAI and Anthropic SDKs return."""

from collections.abc import Callable
from copy import deepcopy
from itertools import takewhile
from typing import Any, NamedTuple

from emoguard.adapters.agent.shapes import content_slots, content_text, field
from emoguard.models.errors import InputError


class Replies(NamedTuple):
    """One host's kind of reply."""

    text: Callable[[Any], str]
    with_text: Callable[[Any, str], Any]  # a copy of the same type that says something else


def chunk_text(chunk: Any) -> str:
    """What a chunk adds to the reply: not thinking, a tool's arguments, or a summary of earlier chunks."""
    if isinstance(chunk, str):
        return chunk
    if choices := field(chunk, "choices"):
        return content_text(field(choices[0], "delta"))
    delta = field(chunk, "delta")
    if field(chunk, "type") == "response.output_text.delta":
        return str(delta)
    return str(field(delta, "text")) if field(delta, "type") == "text_delta" else content_text(chunk, between="")


def _text(reply: Any) -> str:
    return reply if isinstance(reply, str) else "\n".join(map(content_text, _messages(reply)))


def _with_text(reply: Any, text: str) -> Any:
    """The first text part takes the new text. The others go, since an API may refuse an empty one."""
    if isinstance(reply, str):
        return text
    reply = deepcopy(reply)
    first, *others = [message for message in _messages(reply) if content_text(message)]
    (holder, key), *spare = content_slots(first)
    if isinstance(holder, dict | list):
        holder[key] = text  # type: ignore[index]
    else:
        setattr(holder, str(key), text)
    _remove(field(first, "content"), [field(*slot) if isinstance(slot[1], int) else slot[0] for slot in spare])
    _remove(field(reply, "output") or reply, others)
    return reply


def _remove(items: Any, unwanted: list[Any]) -> None:
    if unwanted:
        items[:] = [item for item in items if not any(item is other for other in unwanted)]


def _messages(reply: Any) -> list[Any]:
    """The messages of a completion, of a response, or at the end of a history; or else the reply itself."""
    if choices := field(reply, "choices"):
        return [field(choices[0], "message")]
    items = field(reply, "output") or reply
    if not isinstance(items, list):
        return [reply]
    latest = takewhile(lambda item: field(item, "role") in (None, "assistant"), reversed(items))
    return [item for item in latest if field(item, "role")][::-1]


def _chunks_with_text(chunks: list[Any], text: str) -> list[str]:
    if not all(isinstance(chunk, str) for chunk in chunks):
        raise InputError("a buffered stream can be replaced only if its chunks are strings")
    return [text]


WHOLE = Replies(_text, _with_text)
BUFFERED = Replies(lambda chunks: "".join(map(chunk_text, chunks)), _chunks_with_text)
