"""What the Telegram middleware adds to an update, and its memory as chats come and go. No socket is opened.

Run: python benchmarks/telegram_updates.py
"""

import argparse
import asyncio
import gc
import statistics
from typing import Any

import httpx
from measure import chat_texts, machine, milliseconds, resident_mb
from telegram import Update
from telegram.ext import Application, MessageHandler, filters
from telegram.request import HTTPXRequest

from emoguard import Guard, Scorer, fault_counts
from emoguard.adapters.telegram import Middleware, advice_of

_ME = {"id": 1, "is_bot": True, "first_name": "Bench", "username": "bench_bot"}
_STEPS = 5


class Host:
    """A bot with one handler, which only asks for the advice."""

    def __init__(self, runner: asyncio.Runner, guard: Guard | None) -> None:
        transport = httpx.MockTransport(lambda _: httpx.Response(200, json={"ok": True, "result": _ME}))
        request = HTTPXRequest(httpx_kwargs={"transport": transport})
        builder = Application.builder().token("1:bench").base_url("http://127.0.0.1/bot").request(request)
        self._application, self._runner = builder.updater(None).build(), runner
        self.advised = 0
        if guard:
            Middleware(guard).install(self._application)
        self._application.add_handler(MessageHandler(filters.TEXT, self._handle))
        runner.run(self._application.initialize())

    def update(self, number: int, chat: int, text: str) -> Update:
        user = {"id": chat, "is_bot": False, "first_name": "User"}
        message = {"message_id": number, "date": 1, "chat": {"id": chat, "type": "private"}, "from": user, "text": text}
        return Update.de_json({"update_id": number, "message": message}, self._application.bot)

    def process(self, update: Update) -> None:
        self._runner.get_loop().run_until_complete(self._application.process_update(update))

    async def _handle(self, update: Update, _: Any) -> None:
        self.advised += advice_of(update) is not None


def latencies(host: Host, texts: list[str]) -> list[float]:
    """Over 100 chats, so that nearly every message has stored turns as its context."""
    updates = [host.update(number, 1 + number % 100, text) for number, text in enumerate(texts, 1)]
    return milliseconds(host.process, updates)


def growth(host: Host, texts: list[str], chats: int) -> list[float]:
    """Megabytes gained by the end of each step, with a new chat for every update."""
    gc.collect()
    start, grown = resident_mb(), []
    for step in range(_STEPS):
        for chat in range(chats * step // _STEPS, chats * (step + 1) // _STEPS):
            host.process(host.update(1, 1000 + chat, texts[chat % len(texts)]))
        gc.collect()
        grown.append(resident_mb() - start)
    return grown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=5000, help="for the latency (default: %(default)s)")
    parser.add_argument("--chats", type=int, default=100_000, help="for the memory (default: %(default)s)")
    args = parser.parse_args()
    texts = chat_texts(args.updates)
    print(machine())
    with asyncio.Runner() as runner:
        plain, guarded = Host(runner, None), Host(runner, Guard(Scorer(device="cpu")))
        medians = []
        for name, host in (("library alone", plain), ("with middleware", guarded)):
            times = latencies(host, texts)
            medians.append(statistics.median(times))
            print(f"{name}: median {medians[-1]:.3f} ms, p99 {statistics.quantiles(times, n=100)[-1]:.3f} ms")
        print(f"added to the median update: {medians[1] - medians[0]:.3f} ms")

        print("memory gained in MB (the library keeps the id of every chat and user that it has seen):")
        print(f"{'chats':>9} {'library alone':>14} {'with middleware':>16} {'difference':>11}")
        rows = zip(growth(plain, texts, args.chats), growth(guarded, texts, args.chats), strict=True)
        for step, (alone, both) in enumerate(rows, 1):
            print(f"{args.chats * step // _STEPS:>9,} {alone:>14.1f} {both:>16.1f} {both - alone:>11.1f}")
    print(f"advised {guarded.advised:,} of {args.updates + args.chats:,} updates; faults: {fault_counts()}")


if __name__ == "__main__":
    main()
