"""The ready bot's settings. Each can come from a variable: `staff_chat` from EMOGUARD_TELEGRAM_STAFF_CHAT."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from emoguard.models.errors import InputError
from emoguard.validation import check_number

_PREFIX = "EMOGUARD_TELEGRAM_"
TOKEN_VARIABLE, SECRET_VARIABLE = f"{_PREFIX}TOKEN", f"{_PREFIX}SECRET"
_SWITCHES = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def _switch(value: str) -> bool:
    return _SWITCHES[value.lower()]


_READERS: dict[str, tuple[Callable[[str], object], str]] = {
    "token": (str, "text"),
    "secret": (str, "text"),
    "api_url": (str, "text"),
    "state": (Path, "a path"),
    "staff_chat": (int, "a chat's number, which /id shows"),
    "hold_customers": (_switch, "1 or 0"),
    "ephemeral": (_switch, "1 or 0"),
    "cooldown": (float, "a number of seconds"),
    "draft_ttl": (float, "a number of seconds"),
}
NAMES = tuple(_READERS)


@dataclass(frozen=True, kw_only=True)
class Settings:
    token: str = field(repr=False)
    secret: str | None = field(default=None, repr=False)  # of the webhook
    api_url: str = field(default="https://api.telegram.org", repr=False)  # it may hold a password
    state: str | Path | None = None  # by default a file for this bot in the user's state folder
    staff_chat: int | None = None  # turns the support desk on
    hold_customers: bool = False
    ephemeral: bool = False  # offer /say
    cooldown: float = 300  # seconds between nudges in one group
    draft_ttl: float = 900  # seconds for which a held draft can be sent

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\d+:[\w-]+", self.token, re.ASCII):
            raise InputError(f"{TOKEN_VARIABLE} must be a token as BotFather gives it: digits, a colon, then a key")
        if self.secret is not None and not re.fullmatch(r"[\w-]{1,256}", self.secret, re.ASCII):
            raise InputError(f"{SECRET_VARIABLE} must be 1 to 256 letters, digits, underscores or hyphens")
        if not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", self.api_url):
            raise InputError("the API URL must look like http://HOST:PORT")
        if self.hold_customers and self.staff_chat is None:
            raise InputError("holding customers' messages needs a staff chat")
        check_number("cooldown", self.cooldown, 0, 86_400)
        check_number("draft_ttl", self.draft_ttl, 0.001, 86_400)

    @classmethod
    def from_environment(cls, **overrides: Any) -> "Settings":
        """An override that is not None takes the place of its variable."""
        values = {name: value for name, value in overrides.items() if value is not None}
        for name, (read, shape) in _READERS.items():
            variable = _PREFIX + name.upper()
            if name not in values and (text := os.environ.get(variable, "").strip()):
                try:
                    values[name] = read(text)
                except (ValueError, KeyError):
                    raise InputError(f"{variable} must be {shape}") from None
        if "token" not in values:
            raise InputError(f"set {TOKEN_VARIABLE} to the token that BotFather gave you")
        return cls(**values)

    def base_url(self) -> str:
        return f"{self.api_url.rstrip('/')}/bot"

    def state_file(self) -> Path:
        return Path(self.state or user_state_path("emoguard") / f"telegram-{self.token.partition(':')[0]}.sqlite3")

    def webhook_secret(self) -> str:
        if self.secret is None:
            raise InputError(f"a webhook needs {SECRET_VARIABLE}: without it, anyone could pose as Telegram")
        return self.secret
