"""The default store of a Flask app, which knows when it is one of several."""

from typing import TypeVar

from flask import has_request_context, request

from emoguard import MemoryStore, StoreError
from emoguard.conversation import Conversation
from emoguard.store import Change

T = TypeVar("T")


class OneProcessStore(MemoryStore):
    """Under several workers it would hold a part of each conversation, and forget only its part. So it refuses."""

    def load(self, key: str) -> Conversation:
        _check_alone()
        return super().load(key)

    def update(self, key: str, change: Change[T]) -> T:
        _check_alone()
        return super().update(key, change)

    def inbox(self, limit: int, escalated: bool) -> list[tuple[str, Conversation]]:
        _check_alone()
        return super().inbox(limit, escalated)


def _check_alone() -> None:
    if has_request_context() and request.environ.get("wsgi.multiprocess"):
        raise StoreError("this server runs several processes, which share no memory: set EMOGUARD_REDIS_URL")
