"""Shows a verdict on a draft: in inline mode, and in a private chat where there is no support desk."""

from telegram import InlineQuery, InlineQueryResultArticle, InputTextMessageContent, Message

from emoguard.adapters.telegram.bot.checks import verdict_on
from emoguard.adapters.telegram.bot.highlights import highlighted
from emoguard.adapters.telegram.bot.sending import tell, units
from emoguard.adapters.telegram.bot.wording import feeling
from emoguard.adapters.telegram.messages import text_of
from emoguard.adapters.telegram.middleware import Middleware
from emoguard.faults import contained
from emoguard.guard import Guard
from emoguard.policy import Verdict


async def answer_inline(guard: Guard, query: InlineQuery) -> None:
    """Queries arrive during typing and name no chat, so nothing is recorded."""
    results = []
    if text := query.query.strip():
        verdict = None
        with contained("telegram.inline"):
            verdict = await guard.acheck(text, explain=True)
        title, detail = _summary(verdict)
        if verdict and verdict.words:  # a result's description cannot be styled
            detail = f"{', '.join(f'“{word.text}”' for word in verdict.words)}: {detail}"
        if units(query.query) >= InlineQuery.MAX_QUERY_LENGTH:
            detail = f"Anything past {InlineQuery.MAX_QUERY_LENGTH} characters is cut off. {detail}"
        action = "Tap to send anyway" if verdict and verdict.warn else "Tap to send"
        content = InputTextMessageContent(text)
        results.append(InlineQueryResultArticle("draft", f"{title} · {action}", content, description=detail))
    await query.answer(results, cache_time=0, is_personal=True)


async def answer_private(middleware: Middleware, message: Message) -> None:
    verdict = await verdict_on(middleware.guard, message)  # before the message becomes its own context
    await middleware.observe(message)
    title, _ = _summary(verdict)
    if verdict:
        await tell(message, f"{title}\n{feeling(verdict.reading)}", quote=highlighted(text_of(message), verdict.words))
    else:
        await tell(message, title)


def _summary(verdict: Verdict | None) -> tuple[str, str]:
    if verdict is None or not verdict.reading.readable:
        return "❔ Not checked", "I could not read this. I read English only."
    if verdict.warn:
        return "⚠️ May sting", verdict.message
    return "✅ Looks fine", feeling(verdict.reading)
