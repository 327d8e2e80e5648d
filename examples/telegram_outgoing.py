"""A bot whose own replies are checked before they go, beside its own rate limiter.

Run: EMOGUARD_TELEGRAM_TOKEN=... python examples/telegram_outgoing.py
It repeats what you write, as a language model might. An insult is replaced in private, and held in a group.
"""

import os
from contextlib import suppress

from telegram import Update
from telegram.ext import AIORateLimiter, Application, ContextTypes, MessageHandler, filters

from emoguard.adapters.telegram import Decision, HeatedDraft, MessageHeldError, Middleware


def on_heated(draft: HeatedDraft) -> Decision | str:
    in_private = isinstance(draft.chat_id, int) and draft.chat_id > 0
    return "I would rather not say that." if in_private else Decision.HOLD


async def repeat(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message and update.message.text:
        with suppress(MessageHeldError):
            await update.message.reply_text(update.message.text)


api_url = os.environ.get("EMOGUARD_TELEGRAM_API_URL", "https://api.telegram.org")
application = (
    Application.builder()
    .token(os.environ["EMOGUARD_TELEGRAM_TOKEN"])
    .base_url(f"{api_url}/bot")
    .rate_limiter(AIORateLimiter(max_retries=3))
    .build()
)
Middleware(on_heated=on_heated).install(application)
application.add_handler(MessageHandler(filters.TEXT, repeat))

if __name__ == "__main__":
    application.run_polling()
