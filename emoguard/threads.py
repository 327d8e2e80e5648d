"""Spreads bulk work over the cores. The runtimes release the GIL, so one thread tokenises while another computes."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

Part = TypeVar("Part")

MOST_THREADS = 4  # by default: more would only queue for the GIL


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_THREADS)


def for_each(work: Callable[[Part], object], parts: Sequence[Part], threads: int) -> None:
    """The caller is one of the `threads`, and the rest end with the call, so that a later fork is safe.

    A ThreadPoolExecutor would refuse work once the main thread has returned, though the host's other threads go on.
    """
    waiting, errors = deque(parts), list[BaseException]()

    def take_parts() -> None:
        while not errors:
            try:
                part = waiting.popleft()
            except IndexError:
                return
            try:
                work(part)
            except BaseException as error:  # the caller raises it
                errors.append(error)

    helpers = [threading.Thread(target=take_parts, name="emoguard") for _ in range(min(threads, len(parts)) - 1)]
    for helper in helpers:
        helper.start()
    take_parts()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
