"""The commands that work in any chat, and the menu that lists them."""

from telegram import Bot, BotCommand, BotCommandScopeAllGroupChats, BotCommandScopeChat, Message

from emoguard.adapters.telegram.bot.sending import tell
from emoguard.adapters.telegram.bot.settings import Settings
from emoguard.adapters.telegram.bot.state import State
from emoguard.adapters.telegram.bot.wording import mood_line
from emoguard.adapters.telegram.messages import conversation_of, speaker_of, topic_of
from emoguard.guard import Guard

_HELP = BotCommand("help", "What this bot does")
_PRIVATE = [BotCommand("mood", "How you have come across"), BotCommand("forget", "Erase what I remember of you"), _HELP]
_STAFF = [
    BotCommand("mood", "As a reply: that customer's mood"),
    BotCommand("resolve", "As a reply: that customer no longer needs a person"),
    _HELP,
]
_SENSITIVITY = BotCommand("sensitivity", "For admins: low, normal, high or off")
_SAY = BotCommand("say", "Check a message in private, then post it", api_kwargs={"is_ephemeral": True})


class Commands:
    def __init__(self, guard: Guard, state: State, settings: Settings) -> None:
        self._guard, self._state, self._settings = guard, state, settings
        self._group = [*([_SAY] if settings.ephemeral else []), _SENSITIVITY, *_PRIVATE]

    async def publish(self, bot: Bot) -> None:
        await bot.set_my_commands(_PRIVATE)
        await bot.set_my_commands(self._group, BotCommandScopeAllGroupChats())

    async def publish_to_staff(self, bot: Bot, staff_chat: int) -> None:
        await bot.set_my_commands(_STAFF, BotCommandScopeChat(staff_chat))

    async def help(self, message: Message) -> None:
        if message.chat.type != message.chat.PRIVATE:
            await _explain(message, "I read the tone of messages here, and nudge after a heated one.", self._group)
        elif self._settings.staff_chat is None:
            await _explain(message, "Send me a message, and I will say how it comes across.", _PRIVATE)
        else:
            about = (
                "Write here, and our team will answer. They see your name, your message and an estimate of its tone."
            )
            await _explain(message, about, _PRIVATE)

    async def help_staff(self, message: Message) -> None:
        about = "Customers' messages arrive here. Reply to one to answer it; nothing else leaves this chat."
        await _explain(message, about, _STAFF)

    async def chat_id(self, message: Message) -> None:
        await tell(message, f"This chat's id is {message.chat_id}")

    async def mood(self, message: Message) -> None:
        await tell(message, mood_line(await self._guard.amood(conversation_of(message), speaker_of(message))))

    async def forget(self, message: Message) -> None:
        private = message.chat.type == message.chat.PRIVATE
        await self._guard.aforget(conversation_of(message), None if private else speaker_of(message))
        if message.from_user:
            self._state.forget(message.chat_id, message.from_user.id)
        where = "topic" if topic_of(message) or message.chat.is_forum else "chat"
        await tell(message, f"I have forgotten your words and mood in this {where}. Sent messages stay in Telegram.")


async def _explain(message: Message, about: str, commands: list[BotCommand]) -> None:
    inline = f"To check a draft in any chat before you send it, type @{message.get_bot().username} and then the draft."
    listing = "\n".join(f"/{command.command} - {command.description}" for command in commands)
    await tell(message, f"{about}\n\n{inline}\n\n{listing}")
