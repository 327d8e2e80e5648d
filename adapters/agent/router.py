"""Picks a handler by how the user feels, for bots with no LLM."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from emoguard.adapters.agent.hook import guard_or_default
from emoguard.faults import contained
from emoguard.guard import Guard, Id
from emoguard.models.errors import InputError
from emoguard.models.turns import make_message
from emoguard.policy import DEFAULT, Advice
from emoguard.prose import prose
from emoguard.tone import Tone
from emoguard.validation import check_choice

Handler = str | Callable[[str, Advice], Any]


class Router:
    """Such a bot seldom has a message list, so the mood of a named conversation is kept in the guard's store."""

    def __init__(
        self,
        handlers: Mapping[str, Handler],
        guard: Guard | None = None,
        *,
        openers: bool = False,
        tone: Tone | None = None,
    ) -> None:
        """A handler is a canned reply, or a function of the text and the advice. `default` takes the other routes.

        With `openers`, a reply that is a string starts with a line that fits the route.
        """
        if not isinstance(handlers, Mapping) or DEFAULT not in handlers:
            raise InputError(f"handlers must map routes to handlers, and include {DEFAULT!r}")
        self.guard = guard_or_default(guard)
        for route, handler in handlers.items():
            check_choice("a route", route, tuple(self.guard.policy.guidance))
            if not isinstance(handler, str) and not callable(handler):
                raise InputError(f"the handler for {route!r} must be a string or a function")
        self._handlers, self._openers, self._tone = dict(handlers), openers, tone or Tone()

    def reply(
        self, text: str, conversation: Id | None = None, speaker: Id | None = None, *, message_id: Id | None = None
    ) -> Any:
        """What the handler returns. With no `conversation`, the message stands alone."""
        advice = self._advice(text, conversation, speaker, message_id)
        return self._sent(self._handle(text, advice), advice, conversation, message_id)

    async def areply(
        self, text: str, conversation: Id | None = None, speaker: Id | None = None, *, message_id: Id | None = None
    ) -> Any:
        """The same, and handlers may be async."""
        advice = await asyncio.to_thread(self._advice, text, conversation, speaker, message_id)
        if inspect.isawaitable(reply := self._handle(text, advice)):
            reply = await reply
        return await asyncio.to_thread(self._sent, reply, advice, conversation, message_id)

    def _advice(self, text: str, conversation: Id | None, speaker: Id | None, message_id: Id | None) -> Advice:
        with contained("agent.router"):
            return self.guard.observe(prose(make_message(text).text), conversation, speaker, message_id=message_id)
        return self.guard.policy.no_advice()

    def _handle(self, text: str, advice: Advice) -> Any:
        handler = self._handlers.get(advice.route, self._handlers[DEFAULT])
        return handler if isinstance(handler, str) else handler(text, advice)

    def _sent(self, reply: Any, advice: Advice, conversation: Id | None, message_id: Id | None) -> Any:
        if not isinstance(reply, str):
            return reply
        if conversation is not None:
            with contained("agent.router"):
                self.guard.observe(reply, conversation, role="bot", message_id=message_id)  # the next turn's context
        return self._tone.opened(reply, advice) if self._openers else reply
