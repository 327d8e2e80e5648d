"""What the benchmarks share: inputs, timing and memory."""

import json
import platform
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import psutil

from emoguard.models.training.data import written_rows

T = TypeVar("T")


def chat_texts(count: int) -> list[str]:
    """Short chat messages from the model-written rows in the package, in a fixed order."""
    texts = [example.message.text for example in written_rows()]
    random.Random(0).shuffle(texts)
    return [texts[at % len(texts)] for at in range(count)]


def long_texts(count: int, characters: int = 4000) -> list[str]:
    texts, shuffler = chat_texts(5000), random.Random(0)
    return [". ".join(shuffler.sample(texts, characters // 10))[:characters] for _ in range(count)]


def milliseconds(call: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    """How long `call` takes on each input."""
    times = []
    for value in inputs:
        start = time.perf_counter()
        call(value)
        times.append(1000 * (time.perf_counter() - start))
    return times


def seconds(call: Callable[[T], object], value: T) -> float:
    return milliseconds(call, [value])[0] / 1000


def chat_rows(path: Path | None, count: int = 1500) -> list[dict[str, Any]]:
    """The rows of a JSON Lines file that have two turns of context, or else `count` made of model-written messages."""
    if path:
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        return [row for row in rows if len(row["context"]) == 2]
    texts = chat_texts(3 * count)
    return [{"text": texts[at + 2], "context": texts[at : at + 2]} for at in range(0, len(texts), 3)]


def command(*args: str) -> tuple[float, float]:
    """The seconds and the peak resident MB of a new process."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "emoguard", *args], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    if process.returncode > 1:
        sys.exit(f"emoguard {args[0]} failed")
    return time.perf_counter() - start, peak / 1e6


def resident_mb(pid: int | None = None) -> float:
    return float(psutil.Process(pid).memory_info().rss) / 1e6


def machine() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = names[0].partition(":")[2].strip() if names else platform.processor()
    return f"{processor}, {psutil.cpu_count()} cores, Python {platform.python_version()}"
