"""Reads a Telegram message in the guard's terms: text, conversation, speaker, role and context."""

from telegram import Message, MessageEntity

from emoguard.conversation import Role
from emoguard.models.turns import Context


def text_of(message: Message) -> str:
    """The text or caption, less a leading command."""
    text = message.text or message.caption or _rich_text(message.api_kwargs.get("rich_message"))
    return text[command_length(message) :].strip()


def command_length(message: Message) -> int:
    """The length of the /command that the message starts with, or 0."""
    entities = message.entities or message.caption_entities
    return next((e.length for e in entities if e.type == MessageEntity.BOT_COMMAND and e.offset == 0), 0)


def conversation_key(bot: int, chat: int | str, topic: int | None = None, business: str | None = None) -> str:
    return f"telegram:{bot}:{chat}:{topic or ''}:{business or ''}"


def conversation_of(message: Message) -> str:
    """The guard's name for the chat or topic of a message."""
    direct = message.direct_messages_topic
    topic = direct.topic_id if direct else topic_of(message)
    # A business chat or a guest chat can share its id with an unrelated chat of the bot's own.
    business = "guest" if message.guest_query_id else message.business_connection_id
    return conversation_key(message.get_bot().id, message.chat_id, topic, business)


def topic_of(message: Message) -> int | None:
    """A plain reply thread has a thread id too, and is no topic."""
    return message.message_thread_id if message.is_topic_message else None


def speaker_of(message: Message) -> str:
    """The guard's name for the sender. Anonymous admins and a channel's authors differ only by their signatures."""
    user = message.sender_business_bot or message.from_user
    if user and not message.sender_chat:
        return str(user.id)
    chat = message.sender_chat or message.chat
    return f"{chat.id}:{message.author_signature}" if message.author_signature else str(chat.id)


def role_of(message: Message) -> Role:
    user = message.sender_business_bot or message.from_user
    if user is None or message.sender_chat:
        return "user"
    if user.is_bot:
        return "bot"
    return "staff" if message.business_connection_id and user.id != message.chat_id else "user"


def context_of(message: Message) -> Context | None:
    """What a reply answers: the part that it quotes, or else the whole. None leaves it to the stored turns."""
    parent = message.reply_to_message
    text = message.quote.text if message.quote else parent and text_of(parent)
    if not text:
        return None
    return [{"speaker": speaker_of(parent) if parent and not parent.forward_origin else "", "text": text}]


def version_of(message: Message) -> int:
    """Rises with each edit, even one made in the second that the message was sent."""
    return 2 * int((message.edit_date or message.date).timestamp()) + (message.edit_date is not None)


def ephemeral_id(message: Message) -> int | None:
    """Set on a message that only one member of a group can see."""
    return message.api_kwargs.get("ephemeral_message_id")


def _rich_text(node: object) -> str:
    """The words of a rich message, which the library leaves as JSON."""
    if isinstance(node, list):
        return "".join(map(_rich_text, node))
    if isinstance(node, dict):
        parts = (part for key in ("blocks", "items", "cells") for part in node.get(key, ()))
        return _rich_text(node.get("text")) + "\n".join(map(_rich_text, parts))
    return node if isinstance(node, str) else ""
