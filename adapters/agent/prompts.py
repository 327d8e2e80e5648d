"""Reads and adds to the message lists of OpenAI Chat, OpenAI Responses and Anthropic."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Protocol, get_args

from emoguard.adapters.agent.shapes import content_text, field
from emoguard.history import Said
from emoguard.models.errors import InputError
from emoguard.validation import check_choice

Format = Literal["openai-chat", "openai-responses", "anthropic"]

_NOTE_ROLES = {None: "user", "anthropic": "user", "openai-chat": "system", "openai-responses": "developer"}
_ROLES = {"user": "human", "assistant": "bot", "tool": "tool", "function": "tool"}
_BEFORE_NOTE = "\n\n"


class Prompts(Protocol):
    """One host's kind of history."""

    def newest_first(self, messages: Any) -> Iterator[Said]: ...

    def with_note(self, messages: Any, note: str) -> Any:
        """A copy with `note` at its end. An empty note adds nothing."""


class ApiPrompts:
    """The three APIs never use one shape for two things, so one reader serves them all. A string is one user turn."""

    def __init__(self, known_notes: frozenset[str], format: Format | None) -> None:
        check_choice("format", format, (None, *get_args(Format)))
        self._known = known_notes
        self._role = _NOTE_ROLES[format]

    def newest_first(self, messages: Any) -> Iterator[Said]:
        if isinstance(messages, str):
            yield Said("human", self.with_note(messages, ""))
            return
        if not isinstance(messages, Sequence):
            raise InputError(f"messages must be a list or a string, not {type(messages).__name__}")
        for message in reversed(messages):
            match _author(message):
                case "human" if not self._note_in(message):
                    yield from _from_user(message)
                case "bot":
                    yield Said("bot", content_text(message))
                case "tool":
                    yield Said("tool")

    def with_note(self, messages: Any, note: str) -> Any:
        """Old notes go. One that this turn already has stays where it is, so a tool loop's prompt only ever grows."""
        if isinstance(messages, str):
            text, _, last = messages.rpartition(_BEFORE_NOTE)
            return (text if last in self._known else messages) + (note and _BEFORE_NOTE + note)
        kept = [message for message in messages if not self._note_in(message)]
        if note:
            at = self._place_held(messages, note) or _before_prefill(kept)
            kept.insert(at, {"role": self._role, "content": note})
        return kept

    def _note_in(self, message: Any) -> str | None:
        content = field(message, "content")
        if isinstance(content, list) and len(content) == 1:  # as a client marks it for caching
            content = field(content[0], "text")
        is_note = isinstance(content, str) and content[:1] == "<" and content in self._known
        return content if is_note and field(message, "role") != "assistant" else None

    def _place_held(self, messages: Sequence[Any], note: str) -> int | None:
        """How many other messages come before `note`, if the user has said nothing since it."""
        for back, message in enumerate(reversed(messages), 1):
            if found := self._note_in(message):
                return sum(not self._note_in(earlier) for earlier in list(messages)[:-back]) if found == note else None
            if _author(message) == "human" and any(said.role == "human" for said in _from_user(message)):
                break
        return None


def _author(message: Any) -> str | None:
    """None for system text."""
    if (role := field(message, "role")) is not None:
        return _ROLES.get(role)
    kind = field(message, "type") or ("item_reference" if field(message, "id") else None)
    if kind in (None, "human"):
        raise InputError(f"a message must be in an OpenAI or Anthropic shape; this {type(message).__name__} is not")
    return "tool" if kind.endswith(("_output", "_response")) else "bot"


def _from_user(message: Any) -> Iterator[Said]:
    """Anthropic sends tool results as a user's message."""
    content = field(message, "content")
    if not isinstance(content, str | list | tuple):
        raise InputError(f"a user message's content must be a string or a list, not {type(content).__name__}")
    has_results = not isinstance(content, str) and any(field(part, "type") == "tool_result" for part in content)
    if (text := content_text(message)) or not has_results:
        yield Said("human", text, field(message, "name"))
    if has_results:
        yield Said("tool")


def _before_prefill(messages: list[Any]) -> int:
    """A reply that the model is to continue has to stay last."""
    end = len(messages)
    while end and _author(messages[end - 1]) == "bot":
        end -= 1
    return end
