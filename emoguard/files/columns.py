"""The columns that a file may have, the other names that they go by, and a row made of them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from emoguard.models.errors import InputError
from emoguard.models.normaliser import plain
from emoguard.models.turns import Message, message_from_row

TEXT_NAMES = ("text", "turn3", "message")
OTHER_NAMES = {  # where a file has several names for one column, the first counts
    "label": ("label", "emotion"),
    "conversation": ("conversation", "conversationid", "chatid", "ticketid", "ticket", "threadid", "userid"),
    "speaker": ("speaker", "author", "sender", "from"),
    "at": ("at", "timestamp", "datetime", "createdat", "sentat"),
    **{name: (name,) for name in ("id", "context", "turn1", "turn2", "speaker1", "speaker2")},
    **{name: (name,) for name in ("heated", "emotions", "role", "name", "title", "date", "time")},
}
_COLUMN_OF = {name: (column, rank) for column, names in OTHER_NAMES.items() for rank, name in enumerate(names)}


class Row(NamedTuple):
    line: int
    message: Message
    fields: dict[str, Any]  # the other columns that are filled in, by the keys of OTHER_NAMES

    @property
    def id(self) -> Any:
        return self.fields.get("id")


class BadRow(NamedTuple):
    line: int
    reason: str


@lru_cache(maxsize=256)
def plain_name(key: str) -> str:
    """`Ticket ID`, `ticket_id` and `ticketId` are one name."""
    return re.sub(r"[\s_.-]", "", plain(key).lower())


def text_names(column: str | None) -> tuple[str, ...]:
    return (plain_name(column),) if column else TEXT_NAMES


def make_row(line: int, cells: Mapping[str, Any], column: str | None = None) -> Row:
    """`cells` are under their plain names."""
    text_name = next((name for name in text_names(column) if name in cells), None)
    if text_name is None:
        raise InputError(f"the row has no '{column or 'text'}'")
    names = sorted(cells.keys() & _COLUMN_OF.keys(), key=_COLUMN_OF.__getitem__, reverse=True)
    fields = {_COLUMN_OF[name][0]: cells[name] for name in names if cells[name] not in (None, "")}
    context = fields.pop("context", None)
    if not context and ("turn1" in fields or "turn2" in fields):
        turns = "12" if "turn1" in fields else "2"
        context = [{"speaker": fields.pop(f"speaker{n}", None), "text": fields.pop(f"turn{n}", "")} for n in turns]
    given = {"text": cells[text_name], "context": context, "speaker": fields.get("speaker")}
    return Row(line, message_from_row(given), fields)
