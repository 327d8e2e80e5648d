"""Where conversations are kept between turns."""

import heapq
import sys
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from cachetools import Cache, TTLCache

from emoguard.conversation import Conversation
from emoguard.models.errors import EmoguardError
from emoguard.validation import check_number

T = TypeVar("T")
Change = Callable[[Conversation], tuple[Conversation, T]]

DEFAULT_TTL = 86_400


class StoreError(EmoguardError):
    """The store cannot be reached, or what it holds cannot be read."""


class StillDownError(StoreError):
    """The store failed a moment ago, and was not asked again."""


class Store(Protocol):
    ttl: float  # seconds after its last change at which a conversation is forgotten

    def load(self, key: str) -> Conversation:
        """An unknown conversation is an empty one. Reading stores nothing."""

    def update(self, key: str, change: Change[T]) -> T:
        """Apply `change` atomically and return its result. It may be run again. One left with nobody is removed."""

    def inbox(self, limit: int, escalated: bool) -> list[tuple[str, Conversation]]:
        """The first `limit` conversations that have a `first_waiting(escalated)`, by its place, with their keys."""


class MemoryStore:
    """Conversations in this process. Past either limit, those unused for longest go first."""

    def __init__(
        self, *, max_conversations: int = 20_000, max_bytes: int = 64_000_000, ttl: float = DEFAULT_TTL
    ) -> None:
        check_number("max_conversations", max_conversations, 1, whole=True)
        check_number("max_bytes", max_bytes, 1, whole=True)
        check_number("ttl", ttl, 0.001)
        self.ttl = ttl
        self._max_conversations = max_conversations
        self._lock = threading.Lock()
        # A conversation larger than the whole store is kept alone rather than lost.
        self._cache: TTLCache[str, Conversation] = TTLCache(
            max_bytes, ttl, getsizeof=lambda conversation: min(_bytes_held(conversation), max_bytes)
        )

    def __len__(self) -> int:
        with self._lock:
            return len(self._cache)

    def load(self, key: str) -> Conversation:
        with self._lock:
            self._cache.expire()
            return self._cache.get(key, Conversation())

    def update(self, key: str, change: Change[T]) -> T:
        with self._lock:
            conversation, result = change(self._cache.get(key, Conversation()))
            if conversation.people:
                self._cache[key] = conversation
                if len(self._cache) > self._max_conversations:
                    self._cache.popitem()
            else:
                self._cache.pop(key, None)
        return result

    def inbox(self, limit: int, escalated: bool) -> list[tuple[str, Conversation]]:
        with self._lock:  # the base class's look-up does not count as a use
            stored = {key: Cache.__getitem__(self._cache, key) for key in self._cache}
        places = [(first[1].place, key) for key in stored if (first := stored[key].first_waiting(escalated))]
        return [(key, stored[key]) for _, key in heapq.nsmallest(limit, places)]


def _bytes_held(conversation: Conversation) -> int:
    """An upper estimate: the strings, and a measured allowance for the objects around them."""
    size = 1000 + sum(200 + sys.getsizeof(turn.text) + sys.getsizeof(turn.speaker) for turn in conversation.turns)
    for name, person in conversation.people.items():
        size += 450 + sys.getsizeof(name) + sum([400 + 4 * len(entry.message_id or "") for entry in person.ledger])
    return size
