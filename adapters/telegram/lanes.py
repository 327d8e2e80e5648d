"""Keeps work that shares a key in order of arrival, while the rest runs concurrently."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager


class Lanes:
    """A lane exists only while it has work."""

    def __init__(self) -> None:
        self._locks: dict[Hashable, asyncio.Lock] = {}
        self._lengths: Counter[Hashable] = Counter()

    def length(self, key: Hashable) -> int:
        return self._lengths[key]

    @asynccontextmanager
    async def turn(self, key: Hashable) -> AsyncIterator[None]:
        self._lengths[key] += 1
        try:
            async with self._locks.setdefault(key, asyncio.Lock()):
                yield
        finally:
            self._lengths[key] -= 1
            if not self._lengths[key]:
                del self._lengths[key], self._locks[key]
