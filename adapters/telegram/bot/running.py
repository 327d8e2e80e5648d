"""Runs the ready bot in the foreground, until it is interrupted."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from telegram import Bot
from telegram.error import TelegramError

from emoguard.adapters.telegram.bot.application import build, explained
from emoguard.adapters.telegram.bot.dispatch import UPDATES
from emoguard.adapters.telegram.bot.logs import protect_logs
from emoguard.adapters.telegram.bot.settings import Settings
from emoguard.guard import Guard
from emoguard.models.errors import InputError, needs_extra
from emoguard.validation import check_number


def poll(guard: Guard, settings: Settings) -> None:
    with _explaining():
        build(guard, settings).run_polling(allowed_updates=UPDATES)


def serve_webhook(guard: Guard, settings: Settings, url: str, host: str, port: int) -> None:
    """Have Telegram post to `url`, which a proxy with a certificate must pass on to `host` and `port`."""
    with needs_extra("telegram"):
        import tornado  # noqa: F401
    secret, path = settings.webhook_secret(), _path_of(url)
    check_number("the port", port, 1, 65_535, whole=True)
    with _explaining():
        build(guard, settings).run_webhook(
            host, port, re.escape(path), webhook_url=url, secret_token=secret, allowed_updates=UPDATES
        )


def set_webhook(settings: Settings, url: str) -> None:
    """Have Telegram post to `url`, where something else runs the bot."""
    secret = settings.webhook_secret()
    _path_of(url)

    async def register() -> None:
        async with Bot(settings.token, settings.base_url()) as bot:
            await bot.set_webhook(url, secret_token=secret, allowed_updates=UPDATES)

    protect_logs()
    with _explaining():
        asyncio.run(register())


def _path_of(url: str) -> str:
    if not re.match(r"https?://[^\s/]", url):
        raise InputError("the webhook URL must look like https://HOST/PATH")
    return urlsplit(url).path.strip("/")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except TelegramError as error:
        raise explained(error) from None
