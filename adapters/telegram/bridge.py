"""Runs the ready bot on a background thread, for a WSGI host that receives Telegram's webhook."""

import asyncio
import hmac
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from telegram import Update

from emoguard.adapters.telegram.bot.application import BotApplication, BotError, build, explained
from emoguard.adapters.telegram.bot.ordering import MAX_PENDING
from emoguard.adapters.telegram.bot.settings import TOKEN_VARIABLE, Settings
from emoguard.faults import report
from emoguard.guard import Guard
from emoguard.models.errors import InputError

_CLOSING_SECONDS = 30


class Bridge:
    """Safe to share between threads. The bot starts with a process's first update, so a bridge survives a fork."""

    def __init__(self, guard: Guard, settings: Settings) -> None:
        self._guard, self._settings = guard, settings
        self._secret = settings.webhook_secret().encode()
        self._lock = threading.Lock()
        self._thread: _BotThread | None = None
        self._closed = False

    @classmethod
    def from_environment(cls, guard: Guard) -> "Bridge | None":
        """None where no token is set."""
        return cls(guard, Settings.from_environment()) if os.environ.get(TOKEN_VARIABLE) else None

    def accepts(self, secret_header: str | None) -> bool:
        """Whether a request's X-Telegram-Bot-Api-Secret-Token is the right one."""
        return hmac.compare_digest((secret_header or "").encode(errors="replace"), self._secret)

    def submit(self, update: dict[str, Any]) -> None:
        """Queue an update. On an InputError answer 400; on a BotError answer 503, and Telegram will send it again."""
        _check(update)
        with self._lock:
            if self._closed:
                raise BotError("the Telegram bridge is closed")
            if self._thread is None or not self._thread.is_alive():  # it could not start, or a fork left it behind
                if self._thread is None:
                    _before_exit(self.close)
                self._thread = _BotThread(self._guard, self._settings)
                self._thread.start()
            thread = self._thread
        thread.submit(update)

    def close(self) -> None:
        """Finish the updates that were accepted, and stop."""
        with self._lock:
            self._closed = True
        if self._thread and self._thread.is_alive():
            self._thread.stop()


class _BotThread(threading.Thread):
    def __init__(self, guard: Guard, settings: Settings) -> None:
        super().__init__(name="emoguard-telegram", daemon=True)
        self._guard, self._settings = guard, settings
        self._running: Future[tuple[BotApplication, asyncio.AbstractEventLoop]] = Future()
        self._stopping: Future[None] = Future()
        self._gate = threading.Lock()  # no update is accepted once stopping has begun

    def run(self) -> None:
        try:
            asyncio.run(self._serve())
        except Exception as error:
            if self._running.done():
                report("telegram.bridge", error)
            else:
                self._running.set_exception(explained(error))

    def submit(self, update: dict[str, Any]) -> None:
        if self._running.exception():
            self.join()  # so that the next update makes a new attempt
        application, loop = self._running.result()
        if application.update_queue.qsize() + application.update_processor.current_concurrent_updates >= MAX_PENDING:
            raise BotError(f"the Telegram bot already has {MAX_PENDING:,} updates waiting")
        with self._gate:
            if self._stopping.done():
                raise BotError("the Telegram bridge is closed")
            loop.call_soon_threadsafe(application.update_queue.put_nowait, Update.de_json(update, application.bot))

    def stop(self) -> None:
        with self._gate:
            if not self._stopping.done():
                self._stopping.set_result(None)
        self.join(_CLOSING_SECONDS)

    async def _serve(self) -> None:
        async with build(self._guard, self._settings) as application:
            await application.start()
            self._running.set_result((application, asyncio.get_running_loop()))
            await asyncio.wrap_future(self._stopping)
            await application.stop()


def _before_exit(close: Callable[[], None]) -> None:
    """`atexit` is too late: by then thread pools refuse work, and scoring and name look-ups need one."""
    import concurrent.futures.thread  # noqa: F401  (its own hook must be registered first, so as to run last)

    threading._register_atexit(close)  # type: ignore[attr-defined]


def _check(update: object) -> None:
    if not isinstance(update, dict) or type(update.get("update_id")) is not int:
        raise InputError("a Telegram update must be an object with a whole number as its update_id")
    try:
        parsed = Update.de_json(update)
        message = parsed.message or parsed.edited_message
        sound = message is None or (
            isinstance(message.chat.id, int)
            and isinstance(message.message_id, int)
            and isinstance(message.text or message.caption or "", str)
            and message.date is not None
        )
    except Exception:  # the library raises whatever a wrong shape leads to, and may quote it
        sound = False
    if not sound:
        raise InputError("the Telegram update has a missing or mistyped field")
