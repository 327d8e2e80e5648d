"""What the ready bot keeps across restarts, and shares between the processes of one machine: an SQLite file."""

import sqlite3
import time
from pathlib import Path
from typing import Any, NamedTuple

from emoguard.models.errors import InputError

FORMAT = 1
MAX_ROWS = {"seen": 200_000, "links": 1_000_000, "drafts": 10_000, "groups": 100_000, "nudges": 100_000, "moves": 1000}
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS seen (chat INTEGER, message INTEGER, version INTEGER, digest BLOB, UNIQUE (chat, message));
CREATE TABLE IF NOT EXISTS links (
    chat INTEGER, message INTEGER, customer INTEGER, topic INTEGER, copy INTEGER, UNIQUE (chat, message)
);
CREATE INDEX IF NOT EXISTS links_by_customer ON links (customer);
CREATE TABLE IF NOT EXISTS drafts (
    token TEXT UNIQUE, kind TEXT, chat INTEGER, message INTEGER, author INTEGER,
    to_chat INTEGER, to_topic INTEGER, body TEXT, expires REAL
);
CREATE INDEX IF NOT EXISTS drafts_by_expiry ON drafts (expires);
CREATE TABLE IF NOT EXISTS groups (chat INTEGER UNIQUE, sensitivity TEXT);
CREATE TABLE IF NOT EXISTS nudges (chat INTEGER UNIQUE, at REAL);
CREATE TABLE IF NOT EXISTS moves (old INTEGER UNIQUE, new INTEGER);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Place(NamedTuple):
    chat: int
    topic: int | None = None


class Link(NamedTuple):
    """Whom a message in the staff chat is about."""

    customer: Place
    copy: int | None  # for a staff reply: the id of the message that the customer got


class Draft(NamedTuple):
    token: str
    kind: str
    chat: int
    message: int
    author: int | None  # None for someone who wrote as a chat
    to_chat: int
    to_topic: int | None
    body: str | None  # the message as JSON, until the draft is settled
    expires: float


class State:
    """Past its limit, a table loses its oldest rows. Only a held draft has text, which is erased with it."""

    def __init__(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # closing a file that this process has open would release SQLite's locks
                path.touch(0o600)
            self._db = sqlite3.connect(path, isolation_level=None)
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                self._db.close()
                raise InputError(f"the state file {path} has format {found}, and this release reads format {FORMAT}")
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
            self._db.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use the state file {path}: {error}") from None

    def close(self) -> None:
        self._db.close()

    def is_news(self, chat: int, message: int, version: int, digest: bytes) -> bool:
        """False for a repeat, an edit that changed nothing, and a version older than one already seen."""
        return self._put(
            "seen",
            (chat, message, version, digest),
            "ON CONFLICT (chat, message) DO UPDATE SET version = excluded.version, digest = excluded.digest "
            "WHERE excluded.version >= version AND excluded.digest != digest",
        )

    def add_link(self, chat: int, message: int, customer: Place, copy: int | None = None) -> None:
        self._put("links", (chat, message, *customer, copy))

    def link(self, chat: int, message: int) -> Link | None:
        row = self._row("SELECT customer, topic, copy FROM links WHERE chat = ? AND message = ?", chat, message)
        return None if row is None else Link(Place(row[0], row[1]), row[2])

    def add_draft(self, draft: Draft) -> None:
        self._put("drafts", draft)

    def draft(self, token: str) -> Draft | None:
        """None once it has expired."""
        row = self._row("SELECT * FROM drafts WHERE token = ? AND expires > ?", token, time.time())
        return None if row is None else Draft(*row)

    def settle_draft(self, token: str) -> bool:
        """True for the one caller that settles it."""
        return self._erase("UPDATE drafts SET body = NULL WHERE token = ? AND body IS NOT NULL", token)

    def settle_drafts_of(self, chat: int, message: int) -> None:
        self._erase("UPDATE drafts SET body = NULL WHERE chat = ? AND message = ? AND body IS NOT NULL", chat, message)

    def expire_drafts(self) -> None:
        self._erase("DELETE FROM drafts WHERE expires <= ?", time.time())

    def forget(self, chat: int, user: int) -> None:
        """A person's drafts in a chat and, in their private chat, the staff's way back to them."""
        self._db.execute("DELETE FROM links WHERE customer = ?", (chat,))
        self._erase("DELETE FROM drafts WHERE chat = ? AND author = ?", chat, user)

    def sensitivity(self, chat: int) -> str | None:
        row = self._row("SELECT sensitivity FROM groups WHERE chat = ?", chat)
        return None if row is None else str(row[0])

    def set_sensitivity(self, chat: int, sensitivity: str) -> None:
        self._put("groups", (chat, sensitivity))

    def may_nudge(self, chat: int, cooldown: float) -> bool:
        """True at most once in each cooldown."""
        clause = "ON CONFLICT (chat) DO UPDATE SET at = excluded.at WHERE excluded.at >= at + ?"
        return self._put("nudges", (chat, time.time()), clause, cooldown)

    def move(self, old: int, new: int) -> None:
        """A group has become a supergroup, which has a new id."""
        self._db.execute("UPDATE OR IGNORE groups SET chat = ? WHERE chat = ?", (new, old))

    def move_staff(self, old: int, new: int) -> None:
        self._put("moves", (old, new))

    def staff_chat(self, configured: int) -> int:
        row = self._row("SELECT new FROM moves WHERE old = ?", configured)
        return configured if row is None else int(row[0])

    def _row(self, query: str, *values: object) -> Any:
        return self._db.execute(query, values).fetchone()

    def _put(self, table: str, row: tuple[object, ...], on_conflict: str = "", *values: object) -> bool:
        """Whether anything was written."""
        insert = f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(row))}) {on_conflict}"
        written = self._db.execute(insert, (*row, *values)).rowcount > 0
        self._db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - {MAX_ROWS[table]}")
        return written

    def _erase(self, statement: str, *values: object) -> bool:
        erased = self._db.execute(statement, values).rowcount > 0
        if erased:  # the write-ahead log would still hold the text
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return erased
