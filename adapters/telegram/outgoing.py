"""Sees what the bot itself sends: checks it beforehand, and records it afterwards."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from telegram import Message
from telegram.ext import BaseRateLimiter, ExtBot

from emoguard.adapters.telegram.messages import conversation_key
from emoguard.adapters.telegram.request_texts import RequestText, texts_in
from emoguard.faults import contained
from emoguard.guard import Guard
from emoguard.models.errors import EmoguardError, InputError
from emoguard.policy import Verdict

Result = bool | dict[str, Any] | list[dict[str, Any]]


class Decision(Enum):
    SEND = "send"
    HOLD = "hold"


@dataclass(frozen=True, slots=True)
class HeatedDraft:
    """Something heated that the bot is about to send."""

    text: str = field(repr=False)  # without its markup
    verdict: Verdict
    chat_id: int | str | None
    method: str  # of the Bot API, such as `sendMessage`


class MessageHeldError(EmoguardError):
    """Raised by the call that would have sent a message, when `on_heated` holds it."""

    def __init__(self, draft: HeatedDraft) -> None:
        super().__init__(f"on_heated held a {draft.method} call")
        self.draft = draft


OnHeated = Callable[[HeatedDraft], Decision | str | Awaitable[Decision | str]]
"""Returns a decision, or plain text to send instead."""

_checking = ContextVar("emoguard_telegram_checking", default=True)


@contextmanager
def unchecked() -> Iterator[None]:
    """Send without asking `on_heated`: a held message that has been approved, say, or a quotation."""
    token = _checking.set(False)
    try:
        yield
    finally:
        _checking.reset(token)


class OutgoingHook(BaseRateLimiter[Any]):
    """A rate limiter is the library's one hook on every call, so this takes the slot and calls the one it found."""

    def __init__(
        self,
        bot: ExtBot[Any],
        guard: Guard,
        on_heated: OnHeated | None,
        on_sent: Callable[[Message], Awaitable[None]],
    ) -> None:
        self.limiter = bot.rate_limiter
        self._bot, self._guard, self._on_heated, self._on_sent = bot, guard, on_heated, on_sent

    async def initialize(self) -> None:
        if self.limiter:
            await self.limiter.initialize()

    async def shutdown(self) -> None:
        if self.limiter:
            await self.limiter.shutdown()

    async def process_request(
        self,
        callback: Callable[..., Coroutine[Any, Any, Result]],
        args: Any,
        kwargs: dict[str, Any],
        endpoint: str,
        data: dict[str, Any],
        rate_limit_args: Any,
    ) -> Result:
        if self._on_heated and _checking.get() and (held := await self._review(self._on_heated, endpoint, data)):
            raise MessageHeldError(held)
        if self.limiter:
            result = await self.limiter.process_request(
                callback=callback,
                args=args,
                kwargs=kwargs,
                endpoint=endpoint,
                data=data,
                rate_limit_args=rate_limit_args,
            )
        else:
            result = await callback(*args, **kwargs)
        with contained("telegram.outgoing"):
            for sent in result if isinstance(result, list) else [result]:
                if isinstance(sent, dict) and "message_id" in sent and "chat" in sent and _writes(endpoint):
                    await self._on_sent(Message.de_json(sent, self._bot))
        return result

    async def _review(self, on_heated: OnHeated, endpoint: str, data: dict[str, Any]) -> HeatedDraft | None:
        """Apply any replacement to `data`, and return the draft that is to be held."""
        with contained("telegram.outgoing"):
            for text in texts_in(data):
                verdict = await self._check(text, data)
                if not verdict.warn:
                    continue
                draft = HeatedDraft(text.plain, verdict, data.get("chat_id"), endpoint)
                with unchecked():  # the callback may well quote the draft to a moderator
                    answer = on_heated(draft)
                    decision = await answer if inspect.isawaitable(answer) else answer
                if decision is Decision.HOLD:
                    return draft
                if isinstance(decision, str):
                    text.replace(decision)
                elif decision is not Decision.SEND:
                    raise InputError(f"on_heated must return a Decision or a string, not {type(decision).__name__}")
        return None

    async def _check(self, text: RequestText, data: dict[str, Any]) -> Verdict:
        conversation = None
        if "chat_id" in data:
            topic = data.get("direct_messages_topic_id") or data.get("message_thread_id")
            conversation = conversation_key(self._bot.id, data["chat_id"], topic, data.get("business_connection_id"))
        return await self._guard.acheck(text.plain, conversation, self._bot.id, role="bot")


def _writes(endpoint: str) -> bool:
    """Other calls, such as a change of buttons, return a message too, but say nothing new."""
    return endpoint.startswith("send") or endpoint in ("editMessageText", "editMessageCaption", "editMessageMedia")
