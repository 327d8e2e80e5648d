"""Shows a verdict on a draft: in inline mode, and in a private chat where there is no support desk."""

from telegram import InlineQuery, InlineQueryResultArticle, InputTextMessageContent, Message

from emoguard.adapters.telegram.bot.highlights import highlighted
from emoguard.adapters.telegram.bot.sending import tell, units
from emoguard.adapters.telegram.bot.wording import feeling
from emoguard.adapters.telegram.messages import context_of, speaker_of, text_of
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
    guard, text, verdict, quote = middleware.guard, text_of(message), None, None
    if advice := await middleware.observe(message):
        with contained("telegram.check"):
            verdict = guard.policy.verdict(advice.reading, guard.scorer.thresholds)
            if verdict.warn:  # without the stored turns, which now hold the message itself
                explained = await guard.acheck(
                    text, None, speaker_of(message), context=context_of(message), explain=True
                )
                quote = highlighted(text, explained.words)
    title, _ = _summary(verdict)
    await tell(message, f"{title}\n{feeling(verdict.reading)}" if verdict else title, quote=quote)


def _summary(verdict: Verdict | None) -> tuple[str, str]:
    if verdict is None or not verdict.reading.readable:
        return "❔ Not checked", "I could not read this. I read English only."
    if verdict.warn:
        return "⚠️ May sting", verdict.message
    return "✅ Looks fine", feeling(verdict.reading)
