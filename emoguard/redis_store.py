"""Conversations in Redis, shared by any number of processes and machines."""

import random
import threading
import time
from collections.abc import Mapping
from typing import Any, TypeVar

from emoguard import faults, records
from emoguard.conversation import Conversation
from emoguard.store import DEFAULT_TTL, Change, StoreError
from emoguard.validation import check_number

T = TypeVar("T")

_ATTEMPTS = 100
_PRUNE_BATCH = 500

# KEYS: the inbox and its escalated part, both by place, and when each member of them expires.
_PRUNE = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function prune(most)
  local expired = redis.call('ZRANGEBYSCORE', KEYS[3], 0, now, 'LIMIT', 0, most)
  if #expired > 0 then
    for index = 1, 3 do redis.call('ZREM', KEYS[index], unpack(expired)) end
  end
  return #expired
end
"""
# Writes KEYS[4] and its inbox entries, unless it has changed since it was read. An empty string stands for none.
_SWAP = """
local old, new, id, ttl = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
if (redis.call('GET', KEYS[4]) or '') ~= old then return 0 end
if new == '' then redis.call('DEL', KEYS[4]) else redis.call('SET', KEYS[4], new, 'PX', ttl) end
for index, score in ipairs({ARGV[5], ARGV[6], ARGV[5] == '' and '' or now + ttl}) do
  if score == '' then
    redis.call('ZREM', KEYS[index], id)
  else
    redis.call('ZADD', KEYS[index], score, id)
    if redis.call('PTTL', KEYS[index]) < ttl then redis.call('PEXPIRE', KEYS[index], ttl) end
  end
end
prune(10)
return 1
"""


class RedisStore:
    """Needs the `redis` extra. It connects on first use, and raises `StoreError` while Redis is down."""

    def __init__(
        self,
        url: str,
        *,
        prefix: str = "emoguard",
        ttl: float = DEFAULT_TTL,
        timeout: float = 0.5,
        retry_after: float = 1.0,
    ) -> None:
        from emoguard.redis_link import RedisLink

        check_number("ttl", ttl, 0.001, 1e9)
        check_number("timeout", timeout, 0.001, 3600)
        check_number("retry_after", retry_after, 0, 3600)
        self.ttl = ttl
        self._link = RedisLink(url, timeout, retry_after)
        self._redis: Any = self._link.client
        self._prefix = f"{prefix}:conversation:".encode()
        self._indexes = [f"{prefix}:{name}".encode() for name in ("inbox", "inbox:escalated", "inbox:expiry")]
        self._swap = self._redis.register_script(_PRUNE + _SWAP)
        self._prune = self._redis.register_script(_PRUNE + "return prune(ARGV[1])")
        self._locks = [threading.Lock() for _ in range(64)]  # threads take turns, so that only processes collide

    def load(self, key: str) -> Conversation:
        return self._read(_encoded(key))[1]

    def update(self, key: str, change: Change[T]) -> T:
        name = _encoded(key)
        with self._locks[hash(key) % len(self._locks)]:
            for attempt in range(_ATTEMPTS):
                old, stored = self._read(name)
                conversation, result = change(stored)
                if self._replace(name, old, conversation):
                    return result
                time.sleep(random.uniform(0, 0.001 * min(attempt, 10)))
        raise StoreError(f"other processes changed the conversation first, {_ATTEMPTS} times running")

    def inbox(self, limit: int, escalated: bool) -> list[tuple[str, Conversation]]:
        with self._link.attempt():
            while self._prune(self._indexes, [_PRUNE_BATCH]) == _PRUNE_BATCH:
                pass
        found: dict[str, Conversation] = {}
        start = 0
        while len(found) < limit:  # more than one page only if Redis has evicted some
            with self._link.attempt():
                names = self._redis.zrange(self._indexes[escalated], start, start + limit - 1)
                if not names:
                    break
                values = self._redis.mget([self._prefix + name for name in names])
            for name, value in zip(names, values, strict=True):
                with faults.contained("store.inbox"):  # one unreadable record must not hide the rest
                    if value and (conversation := records.decode(value)).first_waiting(escalated):
                        found[name.decode(errors="surrogatepass")] = conversation
            start += limit
        return list(found.items())[:limit]

    def close(self) -> None:
        self._redis.close()

    def _read(self, name: bytes) -> tuple[bytes, Conversation]:
        with self._link.attempt():
            value = self._redis.get(self._prefix + name)
        return (value, records.decode(value)) if value else (b"", Conversation())

    def _replace(self, name: bytes, old: bytes, conversation: Conversation) -> bool:
        new = records.encode(conversation) if conversation.people else b""
        firsts = (conversation.first_waiting(escalated) for escalated in (False, True))
        places = ["" if first is None else first[1].place for first in firsts]
        keys = [*self._indexes, self._prefix + name]
        with self._link.attempt():
            return bool(self._swap(keys, [old, new, name, round(1000 * self.ttl), *places]))


def redis_store_from(settings: Mapping[str, Any]) -> RedisStore | None:
    """None where `EMOGUARD_REDIS_URL` is not set."""
    if url := settings.get("EMOGUARD_REDIS_URL"):
        return RedisStore(url, prefix=settings.get("EMOGUARD_REDIS_PREFIX") or "emoguard")
    return None


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
