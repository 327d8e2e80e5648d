"""Handles each sender's messages in order and once, and different senders at the same time."""

import hmac
import inspect
from collections.abc import Awaitable
from typing import Any

from cachetools import TTLCache
from telegram import Chat, Message, Update
from telegram.ext import BaseUpdateProcessor

from emoguard.adapters.telegram.bot.sending import tell
from emoguard.adapters.telegram.bot.state import State
from emoguard.adapters.telegram.lanes import Lanes
from emoguard.adapters.telegram.messages import ephemeral_id, speaker_of, text_of, version_of
from emoguard.faults import contained

MAX_PENDING = 10_000
MAX_PENDING_PER_SENDER = 500
_TOO_FAST = "That is too many messages at once: this one and those after it were not delivered. Please wait a while."


class OrderedProcessor(BaseUpdateProcessor):
    def __init__(self, state: State, key: str) -> None:
        """`key` makes the stored digests useless for guessing a message."""
        super().__init__(MAX_PENDING)
        self._state, self._key = state, key.encode()
        self._lanes = Lanes()
        self._told: TTLCache[tuple[int, str], bool] = TTLCache(MAX_PENDING, 60)

    async def initialize(self) -> None:
        """Nothing to open."""

    async def shutdown(self) -> None:
        """Nothing to close."""

    async def do_process_update(self, update: object, coroutine: Awaitable[Any]) -> None:
        message = (update.message or update.edited_message) if isinstance(update, Update) else None
        if message is None:
            await coroutine
            return
        lane = (message.chat_id, speaker_of(message))
        crowded = self._lanes.length(lane) >= MAX_PENDING_PER_SENDER
        if not crowded and self._is_news(message):
            async with self._lanes.turn(lane):
                await coroutine
            return
        if inspect.iscoroutine(coroutine):
            coroutine.close()
        if crowded and message.chat.type == Chat.PRIVATE and lane not in self._told:
            self._told[lane] = True
            with contained("telegram.delivery"):
                await tell(message, _TOO_FAST)

    def _is_news(self, message: Message) -> bool:
        with contained("telegram.state"):
            attachment = message.photo[-1] if message.photo else message.effective_attachment
            links = [entity.url for entity in message.entities or message.caption_entities if entity.url]
            content = (message.date.timestamp(), text_of(message), links, getattr(attachment, "file_unique_id", None))
            digest = hmac.digest(self._key, repr(content).encode(), "sha256")[:12]
            number = message.message_id or -(ephemeral_id(message) or 0)
            return not number or self._state.is_news(message.chat_id, number, version_of(message), digest)
        return True
