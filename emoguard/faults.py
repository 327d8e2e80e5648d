"""Lets an adapter carry on past a fault in emoguard: the fault is logged and counted, without any message text."""

import logging
import threading
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from emoguard.models.errors import EmoguardError

_log = logging.getLogger("emoguard")
_lock = threading.Lock()
_counts: Counter[str] = Counter()


@contextmanager
def contained(where: str) -> Iterator[None]:
    """Report and swallow any exception of the block. `where` is a fixed name, such as `telegram.middleware`."""
    try:
        yield
    except Exception as error:
        report(where, error)


def report(where: str, error: BaseException) -> None:
    """Only our own errors are known to quote no text or secret; of any other, the type and the place are logged."""
    with _lock:
        _counts[where] += 1
    cause = f": {error}" if isinstance(error, EmoguardError) else ""
    frames = traceback.walk_tb(error.__traceback__)
    places = "".join(f"\n  {f.f_code.co_filename}:{line} in {f.f_code.co_name}" for f, line in frames)
    _log.error("fault in %s: %s%s%s", where, type(error).__name__, cause, places)


def fault_counts() -> dict[str, int]:
    """How many faults this process has contained, by place."""
    with _lock:
        return dict(_counts)
