"""Checks a streamed reply: afterwards, or beforehand if it is buffered."""

from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing, closing
from dataclasses import replace
from io import StringIO
from typing import Any

from emoguard.adapters.agent.replies import BUFFERED, chunk_text
from emoguard.adapters.agent.results import Guided
from emoguard.adapters.agent.steps import Steps
from emoguard.faults import contained
from emoguard.models.turns import MAX_CHARACTERS

Stream = Generator[Any, Any, Any]
AsyncStream = AsyncGenerator[Any, Any]


def watched(steps: Steps, chunks: Stream, turn: Guided[Any]) -> Stream:
    text = StringIO()
    with closing(chunks):
        for chunk in chunks:
            _collect(text, chunk)
            yield chunk
    steps.reporting().review(text.getvalue(), turn)


async def awatched(steps: Steps, chunks: AsyncStream, turn: Guided[Any]) -> AsyncStream:
    text = StringIO()
    async with aclosing(chunks):
        async for chunk in chunks:
            _collect(text, chunk)
            yield chunk
    await steps.reporting().areview(text.getvalue(), turn)


def buffered(steps: Steps, chunks: Stream, turn: Guided[Any], again: Callable[[Any], Stream]) -> Stream:
    yield from replace(steps, replies=BUFFERED).after(list(chunks), turn, lambda noted: list(again(noted))).reply


async def abuffered(
    steps: Steps, chunks: AsyncStream, turn: Guided[Any], again: Callable[[Any], AsyncStream]
) -> AsyncStream:
    async def gather(stream: AsyncStream) -> list[Any]:
        return [chunk async for chunk in stream]

    steps = replace(steps, replies=BUFFERED)
    for chunk in (await steps.aafter(await gather(chunks), turn, lambda noted: gather(again(noted)))).reply:
        yield chunk


def _collect(text: StringIO, chunk: Any) -> None:
    if text.tell() <= MAX_CHARACTERS:  # past that it will be refused anyway
        with contained("agent.after"):
            text.write(chunk_text(chunk))
