"""A connection to Redis that fails promptly, and comes back by itself."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from emoguard.models.errors import InputError, needs_extra
from emoguard.store import StillDownError, StoreError

with needs_extra("redis"):
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry


class RedisLink:
    """After a failure, one caller in each `retry_after` seconds tries Redis, and the rest are refused at once."""

    def __init__(self, url: str, timeout: float, retry_after: float) -> None:
        try:
            # A write whose answer was lost may have been applied, so none is ever sent twice.
            self.client = redis.Redis.from_url(
                url, socket_timeout=timeout, socket_connect_timeout=timeout, retry=Retry(NoBackoff(), 0)
            )
            self.client.connection_pool.make_connection()  # opens no socket, but refuses an unknown option
        except (TypeError, ValueError, redis.RedisError):  # their messages may quote a password
            raise InputError("the Redis URL is not valid; it should look like redis://localhost:6379/0") from None
        self._retry_after = retry_after
        self._lock = threading.Lock()
        self._down_until = 0.0

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Wrap each use of `client`."""
        with self._lock:
            if self._down_until:
                if time.monotonic() < self._down_until:
                    raise StillDownError("Redis is not answering")
                self._down_until = time.monotonic() + self._retry_after
        try:
            yield
        except (redis.ConnectionError, redis.TimeoutError) as error:
            self._down_until = time.monotonic() + self._retry_after
            raise StoreError(f"Redis cannot be used ({type(error).__name__})") from None
        except redis.RedisError as error:
            self._down_until = 0.0
            raise StoreError(f"Redis refused a command ({type(error).__name__})") from None
        self._down_until = 0.0
