"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from collections.abc import Iterator, Mapping
from typing import Any

from emoguard.models.errors import InputError

# In a chat between two, the chat's id is the other party's. These are the roles of that party and of the exporter.
_ROLES = {"personal_chat": ("user", "staff"), "bot_chat": ("bot", "user")}


def export_cells(export: Any) -> Iterator[dict[str, Any]]:
    """The cells of each message that its sender wrote: no service messages, forwards or media without a caption."""
    try:
        if "messages" in export:
            yield from _chat_cells(export)
        else:
            for chat in export["chats"]["list"] + export.get("left_chats", {}).get("list", []):
                yield from _chat_cells(chat)
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "the input is one JSON document, and not a Telegram Desktop export; "
            "give JSON Lines, with one object on each line"
        ) from None


def _chat_cells(chat: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    said: dict[int, dict[str, Any]] = {}
    other_role, own_role = _ROLES.get(chat["type"], (None, None))
    for message in chat["messages"]:
        text = _text(message)
        if message["type"] != "message" or "forwarded_from" in message or not text:
            continue
        speaker = str(message.get("from_id"))
        parent = None if "reply_to_peer_id" in message else said.get(message.get("reply_to_message_id"))
        said[message["id"]] = turn = {"speaker": speaker, "text": text}
        yield turn | {
            "id": message["id"],
            "conversation": chat["id"],
            "title": chat.get("name"),
            "name": message.get("from"),
            "role": other_role if speaker.removeprefix("user") == str(chat["id"]) else own_role,
            "at": message.get("date_unixtime") or message["date"],
            "context": parent and [parent],
        }


def _text(message: Mapping[str, Any]) -> str:
    """Formatted text is a list of strings and entities. A sticker stands for its emoji."""
    text = message.get("text") or message.get("sticker_emoji", "")
    return text if isinstance(text, str) else "".join(part if isinstance(part, str) else part["text"] for part in text)
