"""A bot that answers by how the person feels.

Run: EMOGUARD_TELEGRAM_TOKEN=... python examples/telegram_middleware.py
Then write to the bot. Three angry messages running call for a person; /resolve ends that.
"""

import os

from telegram import Update
from telegram.ext import Application, CommandHandler, ContextTypes, MessageHandler, filters

from emoguard.adapters.telegram import HeatFilter, Middleware, RouteFilter, advice_of, conversation_of

REPLIES = {
    "deescalate": "I am sorry about that. Tell me what went wrong.",
    "comfort": "That sounds hard. I am listening.",
    "reassure": "Let us take it one step at a time.",
    "celebrate": "That is good to hear!",
}

middleware = Middleware()


async def call_a_person(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message and (advice := advice_of(update)):
        await update.message.reply_text("This needs a person." if advice.escalated else "Still waiting for a person.")


async def cool_down(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message:
        await update.message.reply_text("Let us keep it friendly.")


async def answer(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message:
        advice = advice_of(update)
        await update.message.reply_text(REPLIES.get(advice.route if advice else "default", "How can I help?"))


async def resolve(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    if update.message:
        await middleware.guard.aresolve(conversation_of(update.message))
        await update.message.reply_text("Starting afresh.")


api_url = os.environ.get("EMOGUARD_TELEGRAM_API_URL", "https://api.telegram.org")
application = Application.builder().token(os.environ["EMOGUARD_TELEGRAM_TOKEN"]).base_url(f"{api_url}/bot").build()
middleware.install(application)
application.add_handler(CommandHandler("resolve", resolve))
application.add_handler(MessageHandler(HeatFilter() & filters.ChatType.GROUPS, cool_down))
application.add_handler(MessageHandler(RouteFilter("human"), call_a_person))
application.add_handler(MessageHandler(filters.TEXT & filters.ChatType.PRIVATE, answer))

if __name__ == "__main__":
    application.run_polling()
