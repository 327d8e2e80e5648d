"""How often one client may call."""

import threading
import time
from collections.abc import Callable
from ipaddress import IPv6Address

from cachetools import LRUCache

_CLIENTS = 50_000


class RateLimit:
    """A token bucket for each address, in a bounded table. A minute's allowance may be spent at once."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._lock = threading.Lock()
        self._buckets: LRUCache[str, tuple[float, float]] = LRUCache(_CLIENTS)

    def delay(self, address: str) -> float:
        """0 for a request that may go ahead, which is counted; otherwise the seconds until one may."""
        if not self.per_minute:
            return 0.0
        client, per_second = _client(address), self.per_minute / 60
        with self._lock:
            now = self._clock()
            tokens, then = self._buckets.get(client, (self.per_minute, now))
            tokens = min(tokens + (now - then) * per_second, self.per_minute)
            self._buckets[client] = (tokens - (tokens >= 1), now)
        return max(1 - tokens, 0.0) / per_second


def _client(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to call from."""
    if ":" not in address:
        return address
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
