"""Quotes a draft under a warning, with the words that drove it in bold."""

from collections.abc import Sequence

from telegram import MessageEntity

from emoguard.adapters.telegram.bot.sending import Quote, units
from emoguard.explanation import Word

NEAR_CHARACTERS = 24  # kept on each side of a word, so that any quote fits in a message


def highlighted(draft: str, words: Sequence[Word]) -> Quote | None:
    if not words:
        return None
    text, entities, at = "", [], 0
    for word in words:
        text += _shortened(draft[at : word.start], NEAR_CHARACTERS if at else 0, NEAR_CHARACTERS)
        entities.append(MessageEntity(MessageEntity.BOLD, units(text), units(word.text)))
        text, at = text + word.text, word.end
    text += _shortened(draft[at:], NEAR_CHARACTERS, 0)
    return Quote(text, [MessageEntity(MessageEntity.BLOCKQUOTE, 0, units(text)), *entities])


def _shortened(gap: str, head: int, tail: int) -> str:
    """Only whole words are kept: half of a link or a mention would be another one."""
    if len(gap) <= 2 * NEAR_CHARACTERS:
        return gap
    before = gap[:head].rpartition(" ")[0] + " " if head else ""
    after = " " + gap[-tail:].partition(" ")[2] if tail else ""
    return f"{before}…{after}"
