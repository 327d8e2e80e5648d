"""Builds the ready bot as a python-telegram-bot application."""

import asyncio
import logging
from typing import Any

from telegram import Bot, Update
from telegram.error import BadRequest, Forbidden, InvalidToken, NetworkError
from telegram.ext import AIORateLimiter, Application, CallbackContext, TypeHandler

from emoguard.adapters.telegram.bot.dispatch import Dispatcher
from emoguard.adapters.telegram.bot.logs import protect_logs
from emoguard.adapters.telegram.bot.ordering import OrderedProcessor
from emoguard.adapters.telegram.bot.settings import TOKEN_VARIABLE, Settings
from emoguard.adapters.telegram.bot.state import State
from emoguard.faults import contained, report
from emoguard.guard import Guard
from emoguard.models.errors import EmoguardError

_log = logging.getLogger("emoguard")
_FLOOD_RETRIES = 5
_TIMEOUT = 20  # seconds; a request that is given up may still be delivered, so it pays to wait
_SWEEP_SECONDS = 60


class BotError(EmoguardError):
    """The bot cannot start, or cannot take an update now."""


class BotApplication(Application[Any, Any, Any, Any, Any, Any]):
    def __init__(self, *, state: State, dispatcher: Dispatcher, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._state, self._dispatcher = state, dispatcher
        self._sweeper: asyncio.Task[None] | None = None

    async def initialize(self) -> None:
        try:
            await super().initialize()
        except Exception as error:  # the library's own quotes the token
            await self.bot.shutdown()
            raise explained(error) from None

    async def start(self) -> None:
        await super().start()
        self._sweeper = asyncio.create_task(self._sweep())
        with contained("telegram.menu"):
            await self._publish_menus()
        _log.info("@%s is running", self.bot.username)

    async def shutdown(self) -> None:
        if self._sweeper:
            self._sweeper.cancel()
        await super().shutdown()
        self._state.close()

    async def _publish_menus(self) -> None:
        """Past the rate limiter, which would hold up every message while it waited out a flood limit on the menus."""
        request, commands = self.bot.request, self._dispatcher.commands
        bot = Bot(self.bot.token, lambda _: self.bot.base_url, request=request, get_updates_request=request)
        await commands.publish(bot)
        if desk := self._dispatcher.desk:
            try:
                await commands.publish_to_staff(bot, desk.staff_chat)
            except (BadRequest, Forbidden):
                _log.error("cannot reach the staff chat %d: add the bot to it, and check with /id", desk.staff_chat)

    async def _sweep(self) -> None:
        while True:
            with contained("telegram.state"):
                self._state.expire_drafts()
            await asyncio.sleep(_SWEEP_SECONDS)

    def _mark_for_persistence_update(self, **_: Any) -> None:
        """The library would keep the id of every chat and user for ever, for a persistence that is not in use."""


def build(guard: Guard, settings: Settings) -> BotApplication:
    """Call it on the thread that will run the application."""
    protect_logs()
    state = State(settings.state_file())
    dispatcher = Dispatcher(guard, state, settings)
    application = (
        Application.builder()
        .application_class(BotApplication, {"state": state, "dispatcher": dispatcher})
        .token(settings.token)
        .base_url(settings.base_url())
        .read_timeout(_TIMEOUT)
        .pool_timeout(_TIMEOUT)
        .rate_limiter(AIORateLimiter(max_retries=_FLOOD_RETRIES))
        .concurrent_updates(OrderedProcessor(state, settings.token))
        .job_queue(None)
        .build()
    )
    assert isinstance(application, BotApplication)
    application.add_handler(TypeHandler(Update, dispatcher.handle))
    application.add_error_handler(_report)
    return application


def explained(error: Exception) -> BotError:
    """Why the bot could not start, in words that hold no token."""
    if isinstance(error, EmoguardError):
        return BotError(str(error))
    if isinstance(error, InvalidToken):
        return BotError(f"the Bot API server refused the token: check {TOKEN_VARIABLE} and the API URL")
    if isinstance(error, BadRequest):  # before any update is handled, it can only be about the settings
        return BotError(f"the Bot API server refused a request: {error.message}")
    if isinstance(error, NetworkError):
        return BotError("cannot reach the Bot API server: check the network and the API URL")
    return BotError(f"the Telegram bot could not start ({type(error).__name__})")


async def _report(_: object, context: CallbackContext[Any, Any, Any, Any]) -> None:
    if context.error:
        report("telegram.bot", context.error)
