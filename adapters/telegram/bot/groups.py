"""In groups: a nudge after a heated message, /say as a check before one, and the admins' setting for both."""

from dataclasses import replace
from typing import get_args

from telegram import ChatMember, Message

from emoguard.adapters.telegram.bot.checks import verdict_on
from emoguard.adapters.telegram.bot.drafts import NOT_HELD, Drafts
from emoguard.adapters.telegram.bot.sending import pass_on, place_of, tell, tell_of_failure
from emoguard.adapters.telegram.bot.state import Place, State
from emoguard.adapters.telegram.bot.wording import name_of
from emoguard.adapters.telegram.messages import ephemeral_id, role_of, text_of
from emoguard.adapters.telegram.middleware import Middleware
from emoguard.faults import contained
from emoguard.guard import Guard
from emoguard.policy import Sensitivity

OFF = "off"
NUDGE = "🕊 That may have come across more sharply than you meant. You can still edit it."
_CHOICES = (*get_args(Sensitivity), OFF)


class Groups:
    def __init__(self, middleware: Middleware, state: State, drafts: Drafts, cooldown: float) -> None:
        self._middleware, self._state, self._drafts, self._cooldown = middleware, state, drafts, cooldown
        guard = middleware.guard
        self._guards: dict[str | None, Guard] = {None: guard} | {
            name: Guard(guard.scorer, replace(guard.policy, sensitivity=name, heated_threshold=None), guard.store)
            for name in get_args(Sensitivity)
        }
        drafts.on_send("say", self._post)

    async def watch(self, message: Message) -> None:
        guard = self._guard_in(message)
        if guard is None or ephemeral_id(message) is not None or role_of(message) != "user":
            return
        advice = await self._middleware.observe(message)
        if advice and guard.warns(advice.reading) and self._state.may_nudge(message.chat_id, self._cooldown):
            await tell(message, NUDGE)

    async def say(self, message: Message) -> None:
        if ephemeral_id(message) is None:
            hint = (
                f"For a private check, pick /say from the menu, or type @{message.get_bot().username} and your draft."
            )
            await tell(message, f"Everyone could see that. {hint}")
        elif not text_of(message):
            await tell(message, "Write your message after /say. I check it, and post it under your name.")
        else:
            guard = self._guard_in(message)
            verdict = await verdict_on(guard, message) if guard else None
            if not (verdict and verdict.warn):
                await self._post(message, place_of(message))
            elif not await self._drafts.hold("say", message, place_of(message), verdict):
                await tell(message, NOT_HELD)

    async def sensitivity(self, message: Message) -> None:
        choice = text_of(message).lower()
        if choice not in _CHOICES:
            current = self._state.sensitivity(message.chat_id) or self._middleware.guard.policy.sensitivity
            await tell(message, f"Sensitivity is {current}. Admins can set it: /sensitivity {' | '.join(_CHOICES)}")
        elif await _is_from_admin(message):
            self._state.set_sensitivity(message.chat_id, choice)
            await tell(message, f"Sensitivity is now {choice}.")
        else:
            await tell(message, "Only an admin can change that.")

    def _guard_in(self, message: Message) -> Guard | None:
        """None where the admins have switched the bot off: no text is then scored or kept."""
        with contained("telegram.state"):
            return self._guards.get(self._state.sensitivity(message.chat_id))
        return None

    async def _post(self, message: Message, to: Place) -> bool:
        try:
            async for _ in pass_on(message, to, f"{name_of(message)} says:", command=False):
                pass
        except Exception as error:
            await tell_of_failure(message, error)
            return False
        if self._guard_in(message):
            await self._middleware.observe(message)
        return True


async def _is_from_admin(message: Message) -> bool:
    if message.sender_chat or message.from_user is None:  # only an admin can write as the group itself
        return message.sender_chat == message.chat
    member = await message.chat.get_member(message.from_user.id)
    return member.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR)
