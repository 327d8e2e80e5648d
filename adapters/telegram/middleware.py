"""Observes each message before an application's own handlers see it."""

from contextvars import ContextVar
from typing import Any, NamedTuple

from cachetools import LRUCache
from telegram import Message, Update
from telegram.ext import Application, ExtBot, MessageHandler, filters

from emoguard.adapters.telegram.lanes import Lanes
from emoguard.adapters.telegram.messages import context_of, conversation_of, role_of, speaker_of, text_of, version_of
from emoguard.adapters.telegram.outgoing import OnHeated, OutgoingHook
from emoguard.faults import contained
from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.policy import Advice

GROUP = -1000
_EDITS_KEPT = 10_000


class Observed(NamedTuple):
    update: Update
    advice: Advice
    warn: bool  # whether the policy would have warned about it as a draft


# An update's filters and handlers run in the task that observed it, or in one started from there.
_current: ContextVar[Observed | None] = ContextVar("emoguard_telegram_observed", default=None)


def observed(update: object) -> Observed | None:
    current = _current.get()
    return current if current and current.update is update else None


def advice_of(update: object) -> Advice | None:
    """The advice on the update being handled. None if it has no words of its sender's own, or after a fault."""
    current = observed(update)
    return current.advice if current else None


class Middleware:
    """`on_heated` is asked about each heated message that the bot itself is about to send."""

    def __init__(self, guard: Guard | None = None, *, on_heated: OnHeated | None = None) -> None:
        if on_heated is not None and not callable(on_heated):
            raise InputError("on_heated must be a function of one HeatedDraft")
        self.guard = Guard() if guard is None else guard
        self._on_heated = on_heated
        self._lanes = Lanes()
        self._edits: LRUCache[tuple[str, int], int] = LRUCache(_EDITS_KEPT)

    def install(self, application: Application[Any, Any, Any, Any, Any, Any], group: int = GROUP) -> None:
        """Take the handler group `group`, and wrap the bot's rate limiter if it has one."""
        if not isinstance(application, Application):
            raise InputError(f"install takes a built Application, not {type(application).__name__}")
        bot = application.bot
        if not isinstance(bot, ExtBot):
            raise InputError("the application's bot must be a telegram.ext.ExtBot, as the builder makes by default")
        if isinstance(bot.rate_limiter, OutgoingHook):
            raise InputError("emoguard is already installed on this bot")
        if application.handlers.get(group):
            raise InputError(f"handler group {group} is in use, and only one handler runs in a group: pass another")
        # The library has no setter, and the builder's would drop a limiter that the developer had given it.
        bot._rate_limiter = OutgoingHook(bot, self.guard, self._on_heated, self._observe_own)
        application.add_handler(MessageHandler(filters.ALL, self._handle, block=True), group)

    async def observe(self, message: Message) -> Advice | None:
        """Record a message that arrived. A fault is reported, never raised."""
        with contained("telegram.middleware"):
            text, conversation = text_of(message), conversation_of(message)
            if text and not message.forward_origin and self._is_latest(conversation, message):
                async with self._lanes.turn(conversation):
                    return await self.guard.aobserve(
                        text,
                        conversation,
                        speaker_of(message),
                        role=role_of(message),
                        context=context_of(message),
                        message_id=message.message_id or None,  # every ephemeral message has the id 0
                    )
        return None

    async def _handle(self, update: Update, _: object) -> None:
        _current.set(None)
        if update.effective_message and (advice := await self.observe(update.effective_message)):
            with contained("telegram.middleware"):
                _current.set(Observed(update, advice, self.guard.warns(advice.reading)))

    async def _observe_own(self, message: Message) -> None:
        if (text := text_of(message)) and not message.forward_origin:
            conversation = conversation_of(message)
            async with self._lanes.turn(conversation):
                await self.guard.aobserve(
                    text,
                    conversation,
                    message.get_bot().id,
                    role="bot",
                    message_id=message.message_id or None,
                    to=_addressee(message),
                )

    def _is_latest(self, conversation: str, message: Message) -> bool:
        """Updates can repeat or overtake one another, and an older text must not undo an edit."""
        key, version = (conversation, message.message_id), version_of(message)
        if version < self._edits.get(key, version):
            return False
        if message.edit_date and message.message_id:
            self._edits[key] = version
        return True


def _addressee(sent: Message) -> str | None:
    """Whom the bot is answering: the author of the message that it replies to, or else of the one being handled."""
    current = _current.get()
    for message in (sent.reply_to_message, current.update.effective_message if current else None):
        if message and text_of(message) and role_of(message) == "user" and message.chat_id == sent.chat_id:
            return speaker_of(message)
    return None
