"""The ready bot: inline checks, a support desk, and nudges in groups."""

from emoguard.models.errors import needs_extra

with needs_extra("telegram"):
    import aiolimiter  # noqa: F401  (without it the library fails later, and names an extra of its own)

    from emoguard.adapters.telegram.bot.application import BotError, build
    from emoguard.adapters.telegram.bot.settings import Settings

__all__ = ["BotError", "Settings", "build"]
