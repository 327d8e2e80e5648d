"""The support desk: customers write to the bot, and staff answer from a chat of their own."""

from cachetools import LRUCache
from telegram import Message
from telegram.error import BadRequest, ChatMigrated

from emoguard.adapters.telegram.bot import wording
from emoguard.adapters.telegram.bot.checks import verdict_on
from emoguard.adapters.telegram.bot.drafts import NOT_HELD, Drafts
from emoguard.adapters.telegram.bot.sending import pass_on, place_of, tell, tell_of_failure
from emoguard.adapters.telegram.bot.state import Place, State
from emoguard.adapters.telegram.messages import command_length, conversation_key, speaker_of, text_of
from emoguard.adapters.telegram.middleware import Middleware
from emoguard.faults import contained

_NO_CUSTOMER = "I cannot tell which customer that is for. Reply to one of their messages here."
_ALERTS_OWED = 10_000


class Desk:
    def __init__(
        self, middleware: Middleware, state: State, drafts: Drafts, staff_chat: int, *, hold_customers: bool
    ) -> None:
        self._middleware, self._guard, self._state, self._drafts = middleware, middleware.guard, state, drafts
        self._configured_chat, self._hold_customers = staff_chat, hold_customers
        self.staff_chat = state.staff_chat(staff_chat)
        self._alerts_owed: LRUCache[Place, bool] = LRUCache(_ALERTS_OWED)  # one that fails is tried with the next turn
        drafts.on_send("reply", self._to_customer)
        drafts.on_send("customer", lambda message, _: self._to_staff(message, warned=True))

    def is_staff_chat(self, chat: int) -> bool:
        with contained("telegram.state"):  # another process may have seen it move
            self.staff_chat = self._state.staff_chat(self._configured_chat)
        return chat == self.staff_chat

    def move(self, old: int, new: int) -> None:
        if old == self.staff_chat:
            self.staff_chat = new
            self._state.move_staff(self._configured_chat, new)

    async def from_customer(self, message: Message) -> None:
        self._drafts.supersede(message)
        verdict = await verdict_on(self._guard, message) if self._hold_customers else None
        if verdict and verdict.warn and await self._drafts.hold("customer", message, place_of(message), verdict):
            await self._notify(message, "⏸ Asked to reconsider a heated message, which you get if they confirm it")
        else:
            await self._to_staff(message)

    async def from_staff(self, message: Message) -> None:
        """Only a reply to the bot is meant for a customer. The rest is the staff's own talk."""
        parent = message.reply_to_message
        if parent is None or parent.from_user is None or parent.from_user.id != message.get_bot().id:
            return
        if (customer := self._customer_of(message)) is None:
            await tell(message, f"Not sent. {_NO_CUSTOMER}")
            return
        if command_length(message):
            await tell(message, "Not sent: a reply to a customer cannot start with a command.")
            return
        self._drafts.supersede(message)
        verdict = await verdict_on(self._guard, message, staff_in=_conversation(message, customer))
        if not (verdict and verdict.warn):
            await self._to_customer(message, customer)
        elif not await self._drafts.hold("reply", message, customer, verdict):
            await tell(message, NOT_HELD)

    async def mood(self, message: Message) -> None:
        if (customer := self._customer_of(message)) is None:
            await tell(message, _NO_CUSTOMER)
        else:
            mood = await self._guard.amood(_conversation(message, customer), customer.chat)
            await tell(message, wording.mood_line(mood))

    async def resolve(self, message: Message) -> None:
        if (customer := self._customer_of(message)) is None:
            await tell(message, _NO_CUSTOMER)
        else:
            await self._guard.aresolve(_conversation(message, customer))
            self._alerts_owed.pop(customer, None)
            await tell(message, "Resolved. Their mood starts afresh.")

    def _customer_of(self, message: Message) -> Place | None:
        parent = message.reply_to_message
        link = self._state.link(message.chat_id, parent.message_id) if parent else None
        return link.customer if link else None

    async def _to_staff(self, message: Message, *, warned: bool = False) -> bool:
        advice, customer = await self._middleware.observe(message), place_of(message)
        if advice and advice.escalated:
            self._alerts_owed[customer] = True
        try:
            header = wording.card(message, advice, warned=warned)
            try:
                await self._post(message, header)
            except ChatMigrated as moved:
                self.move(self.staff_chat, moved.new_chat_id)
                await self._post(message, header)
        except Exception as error:
            await tell_of_failure(message, error)
            return False
        if customer in self._alerts_owed and await self._notify(message, "🚨 Needs a person. Reply /resolve when done"):
            self._alerts_owed.pop(customer, None)
        return True

    async def _post(self, message: Message, header: str) -> None:
        async for sent in pass_on(message, Place(self.staff_chat), header):
            with contained("telegram.state"):
                self._state.add_link(self.staff_chat, sent, place_of(message))

    async def _notify(self, about: Message, notice: str) -> bool:
        with contained("telegram.desk"):
            sent = await about.get_bot().send_message(self.staff_chat, f"{notice} · {wording.customer_line(about)}")
            self._state.add_link(sent.chat_id, sent.message_id, place_of(about))
            return True
        return False

    async def _to_customer(self, message: Message, customer: Place) -> bool:
        try:
            if not await self._edit_copy(message):
                async for copy in pass_on(message, customer):
                    with contained("telegram.state"):
                        self._state.add_link(message.chat_id, message.message_id, customer, copy)
        except Exception as error:
            await tell_of_failure(message, error)
            return False
        if text := text_of(message):
            with contained("telegram.desk"):
                conversation, speaker = _conversation(message, customer), speaker_of(message)
                await self._guard.aobserve(text, conversation, speaker, role="staff", message_id=message.message_id)
        return True

    async def _edit_copy(self, message: Message) -> bool:
        """Whether this is the edit of a text that the customer already has, and their copy now matches it."""
        link = self._state.link(message.chat_id, message.message_id) if message.edit_date else None
        if link is None or not message.text:
            return False
        try:
            await message.get_bot().edit_message_text(
                message.text, link.customer.chat, link.copy, entities=message.entities
            )
        except BadRequest as error:  # the copy is the same already, or else it is gone
            return "not modified" in error.message
        return True


def _conversation(message: Message, customer: Place) -> str:
    return conversation_key(message.get_bot().id, *customer)
