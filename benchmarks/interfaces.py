"""The seconds that each interface takes over a list of texts. Each starts afresh, with a tokenizer that knows none."""

import asyncio
import json
import logging
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import http_checks
from agent_hook import one_turn
from measure import chat_texts, command, milliseconds, seconds
from telegram_updates import Host, latencies

from emoguard import Guard, Scorer
from emoguard.adapters.agent import EmotionHook


def _guard() -> Guard:
    return Guard(Scorer(device="cpu"))


def observe(texts: list[str]) -> float:
    guard = _guard()
    return sum(milliseconds(lambda pair: guard.observe(pair[1], pair[0] % 100), enumerate(texts))) / 1000


def explain(texts: list[str]) -> float:
    guard = _guard()
    return sum(milliseconds(lambda text: guard.check(text, explain=True), texts)) / 1000


def score_many(texts: list[str]) -> float:
    return seconds(Scorer(device="cpu").score_many, texts)


def command_line(texts: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return command("score", str(path), "--format", "jsonl", "--device", "cpu")[0]


def http(texts: list[str]) -> float:
    def send(clients: list) -> None:
        if errors := http_checks.load(clients, islice(http_checks.requests("/v1/messages", 100, texts), len(texts)))[1]:
            raise SystemExit(f"{errors} requests failed")

    with http_checks.served(clients=16) as (_, clients):
        return seconds(send, clients)


def telegram(texts: list[str]) -> float:
    with asyncio.Runner() as runner:
        return sum(latencies(Host(runner, _guard()), texts)) / 1000


def agent(texts: list[str]) -> float:
    """Each text is a user's turn in one growing history, and gets a short reply, which is checked too."""
    logging.getLogger("emoguard").setLevel(logging.ERROR)  # many of the sample replies do not fit
    hook, history, spent = EmotionHook(_guard()), [], 0.0
    for text, reply in zip(texts, reversed(chat_texts(len(texts))), strict=True):
        history.append({"role": "user", "content": text})
        spent += one_turn(hook, history, reply)
        history = [*history[-200:], {"role": "assistant", "content": reply}]
    return spent / 1000


INTERFACES: dict[str, Callable[[list[str]], float]] = {
    "Guard.observe": observe,
    "Guard.check, explained": explain,
    "Scorer.score_many": score_many,
    "emoguard score": command_line,
    "HTTP, 16 clients": http,
    "Telegram update": telegram,
    "Agent hook": agent,
}
