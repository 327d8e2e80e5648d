"""Sends each update to the part of the bot that deals with it."""

from collections.abc import Awaitable, Callable
from functools import partial

from telegram import Chat, Message, Update
from telegram.ext import filters

from emoguard.adapters.telegram.bot.commands import Commands
from emoguard.adapters.telegram.bot.desk import Desk
from emoguard.adapters.telegram.bot.drafts import Drafts
from emoguard.adapters.telegram.bot.groups import Groups
from emoguard.adapters.telegram.bot.previews import answer_inline, answer_private
from emoguard.adapters.telegram.bot.sending import tell
from emoguard.adapters.telegram.bot.settings import Settings
from emoguard.adapters.telegram.bot.state import State
from emoguard.adapters.telegram.messages import command_length
from emoguard.adapters.telegram.middleware import Middleware
from emoguard.faults import contained, report
from emoguard.guard import Guard

UPDATES = (Update.MESSAGE, Update.EDITED_MESSAGE, Update.INLINE_QUERY, Update.CALLBACK_QUERY)

Action = Callable[[Message], Awaitable[None]]
_ANY = ""  # in a table of commands: what to do with any other message


class Dispatcher:
    def __init__(self, guard: Guard, state: State, settings: Settings) -> None:
        middleware = Middleware(guard)
        self._guard, self._state = guard, state
        self._drafts = Drafts(state, settings.draft_ttl)
        self.commands = commands = Commands(guard, state, settings)
        self.desk = None
        groups = Groups(middleware, state, self._drafts, settings.cooldown)

        shared: dict[str, Action] = {
            "start": commands.help,
            "help": commands.help,
            "mood": commands.mood,
            "forget": commands.forget,
            "id": commands.chat_id,
        }
        self._private: dict[str, Action] = {**shared, _ANY: partial(answer_private, middleware)}
        self._group: dict[str, Action] = {**shared, "sensitivity": groups.sensitivity, _ANY: groups.watch}
        if settings.ephemeral:
            self._group["say"] = groups.say
        if settings.staff_chat is not None:
            self.desk = desk = Desk(
                middleware, state, self._drafts, settings.staff_chat, hold_customers=settings.hold_customers
            )
            self._private[_ANY] = desk.from_customer
            self._staff: dict[str, Action] = {
                **shared,
                "start": commands.help_staff,
                "help": commands.help_staff,
                "mood": desk.mood,
                "resolve": desk.resolve,
                _ANY: desk.from_staff,
            }

    async def handle(self, update: Update, _: object) -> None:
        if update.inline_query:
            await answer_inline(self._guard, update.inline_query)
        elif update.callback_query:
            await self._drafts.pressed(update.callback_query)
        elif message := update.message or update.edited_message:
            if message.migrate_to_chat_id or message.migrate_from_chat_id:
                self._move(
                    message.migrate_from_chat_id or message.chat_id, message.migrate_to_chat_id or message.chat_id
                )
            elif not filters.StatusUpdate.ALL.check_update(update):
                await self._act_on(message)

    async def _act_on(self, message: Message) -> None:
        staff = self.desk is not None and self.desk.is_staff_chat(message.chat_id)
        actions = self._staff if staff else self._private if message.chat.type == Chat.PRIVATE else self._group
        name = _command(message)
        if name not in actions:
            name = _ANY
        if name and message.edit_date:  # editing a command does not run it again
            return
        try:
            await actions[name](message)
        except Exception as error:
            report("telegram.bot", error)
            if name or actions is not self._group:  # someone is waiting for an outcome
                with contained("telegram.bot"):
                    await tell(message, "Something went wrong on my side. Please try that again.")

    def _move(self, old: int, new: int) -> None:
        if self.desk:
            self.desk.move(old, new)
        self._state.move(old, new)


def _command(message: Message) -> str:
    """The name of a command that is meant for this bot. A forwarded one was meant for someone else."""
    name, _, addressee = (message.text or "")[1 : command_length(message) or 1].lower().partition("@")
    return name if addressee in ("", message.get_bot().username.lower()) and not message.forward_origin else _ANY
