"""Holds a heated message behind three buttons: Send anyway, Edit and Cancel."""

import json
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Literal

from telegram import CallbackQuery, CopyTextButton, InlineKeyboardButton, InlineKeyboardMarkup, Message
from telegram.constants import InlineKeyboardButtonLimit

from emoguard.adapters.telegram.bot.highlights import highlighted
from emoguard.adapters.telegram.bot.sending import edit_ephemeral, tell, units
from emoguard.adapters.telegram.bot.state import Draft, Place, State
from emoguard.adapters.telegram.messages import ephemeral_id, text_of
from emoguard.faults import contained
from emoguard.policy import Verdict

Kind = Literal["reply", "customer", "say"]
Sender = Callable[[Message, Place], Awaitable[bool]]  # returns whether the message was delivered

_BUTTONS = {"send": "Send anyway", "edit": "Edit", "cancel": "Cancel"}
_EXPIRED = "This draft has expired and can no longer be sent. Please write it again."
NOT_HELD = "Not sent: this may come across as hurtful, and I could not ask you about it. Please write it again."


class Drafts:
    def __init__(self, state: State, ttl: float) -> None:
        self._state, self._ttl = state, ttl
        self._senders: dict[str, Sender] = {}

    def on_send(self, kind: Kind, sender: Sender) -> None:
        self._senders[kind] = sender

    async def hold(self, kind: Kind, message: Message, to: Place, verdict: Verdict) -> bool:
        """Whether the message is held and its author has been asked."""
        token = secrets.token_urlsafe(16)
        author = message.from_user.id if message.from_user and not message.sender_chat else None
        content = {key: value for key, value in message.to_dict().items() if key != "reply_to_message"}
        body, expires = json.dumps(content), time.time() + self._ttl
        buttons = [InlineKeyboardButton(label, callback_data=f"{action}:{token}") for action, label in _BUTTONS.items()]
        with contained("telegram.drafts"):
            self._state.add_draft(Draft(token, kind, message.chat_id, message.message_id, author, *to, body, expires))
            quote = highlighted(text_of(message), verdict.words)
            await tell(message, f"⚠️ {verdict.message}", InlineKeyboardMarkup.from_row(buttons), quote)
            return True
        with contained("telegram.drafts"):
            self._state.settle_draft(token)
        return False

    def supersede(self, message: Message) -> None:
        """Once a held message is edited, its old buttons send nothing."""
        if message.edit_date:
            with contained("telegram.drafts"):
                self._state.settle_drafts_of(message.chat_id, message.message_id)

    async def pressed(self, query: CallbackQuery) -> None:
        action, _, token = (query.data or "").partition(":")
        draft = self._state.draft(token)
        if action not in _BUTTONS or (draft and draft.kind not in self._senders):
            await query.answer("This button no longer works.")
        elif draft is None:
            await _rewrite(query, _EXPIRED)
            await query.answer(_EXPIRED, show_alert=True)
        elif not await _is_author(query, draft):
            await query.answer("Only the author of this draft can do that.", show_alert=True)
        elif draft.body is None or not self._state.settle_draft(token):
            await query.answer("This draft has already been dealt with.")
        else:
            with contained("telegram.drafts"):  # a press can be too old to answer, and still counts
                await query.answer()
            await self._act(action, draft, Message.de_json(json.loads(draft.body), query.get_bot()), query)

    async def _act(self, action: str, draft: Draft, message: Message, query: CallbackQuery) -> None:
        if action == "send":
            delivered = await self._senders[draft.kind](message, Place(draft.to_chat, draft.to_topic))
            await _rewrite(query, "Sent." if delivered else "Sending failed.")
        elif action == "edit":
            how = "Write /say again" if draft.kind == "say" else "Edit your message or write a new one"
            await _rewrite(query, f"Not sent. {how}, and I will check it afresh.", _copy_button(message))
        else:
            await _rewrite(query, "Cancelled. Nothing was sent.")


async def _is_author(query: CallbackQuery, draft: Draft) -> bool:
    """Telegram does not say which anonymous admin wrote a message, so any of them counts as its author."""
    if draft.author is not None:
        return query.from_user.id == draft.author
    member = await query.get_bot().get_chat_member(draft.chat, query.from_user.id)
    return bool(getattr(member, "is_anonymous", False))


def _copy_button(message: Message) -> InlineKeyboardMarkup | None:
    text = message.text or message.caption
    if not text or units(text) > InlineKeyboardButtonLimit.MAX_COPY_TEXT:
        return None
    return InlineKeyboardMarkup.from_button(InlineKeyboardButton("Copy the draft", copy_text=CopyTextButton(text)))


async def _rewrite(query: CallbackQuery, text: str, buttons: InlineKeyboardMarkup | None = None) -> None:
    """Put the outcome in the place of the warning and its buttons."""
    warning = query.message
    if not isinstance(warning, Message):
        return
    with contained("telegram.drafts"):
        if ephemeral_id(warning) is None:
            await warning.edit_text(text, reply_markup=buttons)
        else:
            await edit_ephemeral(warning, query.from_user.id, text=text, reply_markup=buttons)
