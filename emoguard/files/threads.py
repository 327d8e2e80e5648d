"""Puts the rows of a log together into conversations: who spoke, in what role, and after what."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, MutableMapping

from emoguard.conversation import Conversation, Person, Role, Sent
from emoguard.files.columns import Row, plain_name
from emoguard.models.normaliser import plain

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "customer", "client", "visitor", "enduser", "human"), "user"),
    **dict.fromkeys(("bot", "chatbot", "assistant", "system", "tool"), "bot"),
    **dict.fromkeys(("staff", "agent", "support", "operator", "admin"), "staff"),
}


def names_of(row: Row) -> list[str]:
    """What the row calls its author."""
    return [plain_name(str(row.fields[key])) for key in ("role", "speaker", "name") if key in row.fields]


def role_of(row: Row, staff: Collection[str] = ()) -> Role:
    """`staff` holds the plain names of speakers and roles that are staff, whatever the row says."""
    names = names_of(row)
    if any(name in staff for name in names):
        return "staff"
    return ROLES.get(names[0], "user") if names else "user"


def author_of(row: Row) -> str:
    """The role is part of it: some logs put the user's name on the bot's turns too."""
    return "/".join(plain_name(str(row.fields[key])) for key in ("role", "speaker") if key in row.fields)


def conversation_of(row: Row) -> str | None:
    return plain(str(row.fields.get("conversation", ""))).strip() or None


def conversations(log: Iterable[Row]) -> Iterable[list[Row]]:
    """The rows of each conversation. A row of none stands alone."""
    groups: dict[str | int, list[Row]] = defaultdict(list)
    for row in log:
        groups[conversation_of(row) or row.line].append(row)
    return groups.values()


def threaded(
    rows: Iterable[Row], known: MutableMapping[str, Conversation], staff: Collection[str] = ()
) -> Iterator[Row]:
    """Each row with the context that a Guard would have given it, unless it brings its own."""
    for row in rows:
        if (key := conversation_of(row)) is None:
            yield row
            continue
        before, author, role = known.get(key, Conversation()), author_of(row), role_of(row, staff)
        known[key] = before.with_turn(Sent(row.message.text, author, role, None, 0.0), Person(role))
        context = row.message.context or before.context_for(author, role)
        yield row._replace(message=row.message._replace(context=context))
