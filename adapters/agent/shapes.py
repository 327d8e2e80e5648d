"""Reads the content of OpenAI and Anthropic messages, whether they are dicts or SDK objects."""

from collections.abc import Iterator, Mapping
from typing import Any

_TEXT_PARTS = ("text", "input_text", "output_text")

Slot = tuple[Any, str | int]  # a holder, and the key or attribute under which it holds a string


def field(holder: Any, key: str | int) -> Any:
    if isinstance(holder, dict | Mapping):
        return holder.get(key)
    return holder[key] if isinstance(key, int) else getattr(holder, key, None)


def content_slots(message: Any) -> Iterator[Slot]:
    """Where a message holds text. Parts of any other kind are passed over."""
    content = field(message, "content")
    if isinstance(content, str):
        yield message, "content"
    elif isinstance(content, list | tuple):
        for at, part in enumerate(content):
            if isinstance(part, str):
                yield content, at
            elif field(part, "type") in _TEXT_PARTS:
                yield part, "text"


def content_text(message: Any, between: str = "\n") -> str:
    return between.join(field(*slot) for slot in content_slots(message))
