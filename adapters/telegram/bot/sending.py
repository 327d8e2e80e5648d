"""Sends notices, and passes people's messages on. Nothing is parsed as markup, so their text stays text."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

from telegram import InlineKeyboardMarkup, LinkPreviewOptions, Message, MessageEntity
from telegram.constants import MessageLimit
from telegram.error import BadRequest, Forbidden, RetryAfter

from emoguard.adapters.telegram.bot.state import Place
from emoguard.adapters.telegram.messages import command_length, ephemeral_id, topic_of
from emoguard.faults import contained, report
from emoguard.models.errors import EmoguardError


class Quote(NamedTuple):
    """A person's words, to go under a notice."""

    text: str
    entities: Sequence[MessageEntity]


def units(text: str) -> int:
    """A length as Telegram counts it, in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def place_of(message: Message) -> Place:
    return Place(message.chat_id, topic_of(message))


async def tell(
    message: Message, text: str, buttons: InlineKeyboardMarkup | None = None, quote: Quote | None = None
) -> None:
    """Reply to a message, as privately as it was sent. A private reply gets its quote once it has proved private."""
    whole: dict[str, Any] = {"text": text, "reply_markup": buttons}
    if quote:
        whole["text"] += f"\n{quote.text}"
        whole["entities"] = MessageEntity.shift_entities(f"{text}\n", quote.entities)
        whole["link_preview_options"] = LinkPreviewOptions(is_disabled=True)
    if ephemeral_id(message) is None or message.from_user is None:
        await message.reply_text(**whole, do_quote=True, allow_sending_without_reply=True)
        return
    ephemeral = {
        "ephemeral_message_parameters": {"receiver_user_id": message.from_user.id},
        "reply_parameters": {"ephemeral_message_id": ephemeral_id(message)},
    }
    sent = await message.get_bot().send_message(
        message.chat_id, text, message_thread_id=topic_of(message), reply_markup=buttons, api_kwargs=ephemeral
    )
    if ephemeral_id(sent) is None:
        await sent.delete()
        raise EmoguardError("the Bot API server made an ephemeral message public, so it was deleted")
    if quote:
        with contained("telegram.quote"):
            await edit_ephemeral(sent, message.from_user.id, **whole)


async def edit_ephemeral(message: Message, receiver: int, **content: Any) -> None:
    address = {"chat_id": message.chat_id, "receiver_user_id": receiver, "ephemeral_message_id": ephemeral_id(message)}
    await message.get_bot().do_api_request("editEphemeralMessageText", address | content)


async def tell_of_failure(message: Message, error: Exception) -> None:
    """Report a failed delivery to the log, and to its sender."""
    report("telegram.delivery", error)
    if isinstance(error, Forbidden):
        text = "Not delivered: the other side has blocked or removed this bot."
    elif isinstance(error, BadRequest):
        text = "Not delivered: Telegram refused it. It may be of a kind that bots cannot pass on."
    elif isinstance(error, RetryAfter):
        text = "Not delivered: Telegram is limiting this bot. Please send it again in a minute."
    else:
        text = "This may not have been delivered. Please send it again."
    with contained("telegram.delivery"):
        await tell(message, text)


async def pass_on(message: Message, to: Place, header: str = "", *, command: bool = True) -> AsyncIterator[int]:
    """Send a message's content under a bold header, and yield each id. Where both do not fit, the header goes first.

    The words are those that were checked, even if the original has been edited since.
    """
    bot = message.get_bot()
    text, entities = _words(message, command)
    media = message.photo or message.video or message.document or message.audio or message.voice or message.animation
    room = MessageLimit.MAX_TEXT_LENGTH if message.text else MessageLimit.CAPTION_LENGTH if media else 0
    if header:
        bold = MessageEntity(MessageEntity.BOLD, 0, units(header))
        if units(joined := f"{header}\n{text}".rstrip()) <= room:
            text, entities = joined, [bold, *MessageEntity.shift_entities(f"{header}\n", entities)]
        else:
            yield (await bot.send_message(to.chat, header, entities=[bold], message_thread_id=to.topic)).message_id
    if message.text:
        yield (await bot.send_message(to.chat, text, entities=entities, message_thread_id=to.topic)).message_id
    else:
        # A caption can be longer than a bot may write one, and is then left for Telegram to copy.
        caption = text if media and units(text) <= room else None
        copied = await message.copy(
            to.chat, caption=caption, caption_entities=entities if caption else None, message_thread_id=to.topic
        )
        yield copied.message_id


def _words(message: Message, command: bool) -> tuple[str, Sequence[MessageEntity]]:
    text, entities = message.text or message.caption or "", message.entities or message.caption_entities
    if command:
        return text, entities
    rest = text[command_length(message) :].lstrip()
    cut = units(text) - units(rest)
    return rest, MessageEntity.shift_entities(-cut, [entity for entity in entities if entity.offset >= cut])
