"""Where conversations are kept between turns."""

import sys
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from cachetools import TTLCache

from emoguard.conversation import Conversation
from emoguard.validation import check_number

T = TypeVar("T")
Change = Callable[[Conversation], tuple[Conversation, T]]


class Store(Protocol):
    ttl: float  # seconds after its last change at which a conversation is forgotten

    def load(self, key: str) -> Conversation:
        """An unknown conversation is an empty one. Reading stores nothing."""

    def update(self, key: str, change: Change[T]) -> T:
        """Apply `change` atomically and return its result. It may be run again. One left with nobody is removed."""


class MemoryStore:
    """Conversations in this process. Past either limit, those unused for longest go first."""

    def __init__(self, *, max_conversations: int = 20_000, max_bytes: int = 64_000_000, ttl: float = 86_400) -> None:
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


def _bytes_held(conversation: Conversation) -> int:
    """An upper estimate: the strings, and a measured allowance for the objects around them."""
    size = 1000 + sum(200 + sys.getsizeof(turn.text) + sys.getsizeof(turn.speaker) for turn in conversation.turns)
    for name, person in conversation.people.items():
        size += 300 + sys.getsizeof(name) + sum([400 + 4 * len(entry.message_id or "") for entry in person.ledger])
    return size
