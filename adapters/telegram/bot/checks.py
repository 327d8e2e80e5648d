"""Asks the guard about a draft. After a fault there is no verdict, and the draft goes through."""

from telegram import Message

from emoguard.adapters.telegram.messages import context_of, conversation_of, speaker_of, text_of
from emoguard.faults import contained
from emoguard.guard import Guard
from emoguard.policy import Verdict


async def verdict_on(guard: Guard, message: Message, *, staff_in: str | None = None) -> Verdict | None:
    """`staff_in` names the customer's conversation, for a reply that was written in the staff chat."""
    with contained("telegram.check"):
        text, speaker = text_of(message), speaker_of(message)
        if not text or message.forward_origin:
            return None
        if staff_in:
            return await guard.acheck(text, staff_in, speaker, role="staff", explain=True)
        return await guard.acheck(text, conversation_of(message), speaker, context=context_of(message), explain=True)
    return None
