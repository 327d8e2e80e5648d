"""One call of a decorated function, from its arguments to its checked reply."""

import inspect
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import aclosing, contextmanager
from typing import Any

from emoguard.adapters.agent.results import Guided
from emoguard.adapters.agent.steps import Steps, snapshot
from emoguard.adapters.agent.streams import AsyncStream, Stream, abuffered, awatched, buffered, watched
from emoguard.faults import contained


class Call:
    """Calling it runs the function with other messages, as a retry does."""

    def __init__(
        self, function: Callable[..., Any], bound: inspect.BoundArguments, name: str, steps: Steps, buffer: bool
    ) -> None:
        bound.apply_defaults()
        self.arguments = dict(bound.arguments)
        self.messages = bound.arguments[name]
        self._lent: list[tuple[Any, Any]] = []  # for each attempt, the messages and the function's copy of them
        self._function, self._bound, self._name, self._steps, self._buffer = function, bound, name, steps, buffer

    def __call__(self, messages: Any) -> Any:
        self._bound.arguments[self._name] = own = snapshot(messages)
        self._lent.append((messages, own))
        return self._function(*self._bound.args, **self._bound.kwargs)

    def finish(self, turn: Guided[Any]) -> Any:
        """A plain function may itself return a stream or something to await."""
        with self._writing_back():
            reply = self(turn.messages)
            if inspect.isawaitable(reply):
                return self.afinish(reply, turn)
            return self._stream(reply, turn) or self._steps.after(reply, turn, self).reply

    async def afinish(self, pending: Any, turn: Guided[Any]) -> Any:
        with self._writing_back():
            awaited = inspect.isawaitable(pending)
            reply = await pending if awaited else pending
            stream = self._stream(reply, turn, self._awaited_stream if awaited else None)
            return stream or (await self._steps.aafter(reply, turn, self)).reply

    def _stream(
        self, reply: Any, turn: Guided[Any], again: Callable[[Any], AsyncStream] | None = None
    ) -> Stream | AsyncStream | None:
        steps = self._steps
        if inspect.isgenerator(reply):
            return self._relay(buffered(steps, reply, turn, self) if self._buffer else watched(steps, reply, turn))
        if inspect.isasyncgen(reply):
            return self._arelay(
                abuffered(steps, reply, turn, again or self) if self._buffer else awatched(steps, reply, turn)
            )
        return None

    async def _awaited_stream(self, messages: Any) -> AsyncStream:
        async for chunk in await self(messages):
            yield chunk

    def _relay(self, stream: Stream) -> Stream:
        with self._writing_back():
            yield from stream

    async def _arelay(self, stream: AsyncStream) -> AsyncStream:
        with self._writing_back():
            async with aclosing(stream):
                async for chunk in stream:
                    yield chunk

    @contextmanager
    def _writing_back(self) -> Iterator[None]:
        """The function has a copy of the caller's list. What it does to the copy is done to the original."""
        try:
            yield
        finally:
            if isinstance(self.messages, MutableSequence):
                with contained("agent.after"):
                    self._write_back()

    def _write_back(self) -> None:
        """Of two attempts, the later one that changed anything counts."""
        changes = [(list(before), list(own)) for before, own in self._lent if list(before) != list(own)]
        if not changes:
            return
        self._lent = [(snapshot(own), own) for _, own in self._lent]
        before, now = changes[-1]
        if now[: len(before)] == before:
            self.messages.extend(now[len(before) :])
        else:
            edited = self._steps.prompts.with_note(now, "")
            self.messages.clear()
            self.messages.extend(edited)
