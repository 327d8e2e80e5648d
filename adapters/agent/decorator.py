"""Wraps a reply function in both steps, and keeps its kind: sync or async, plain or generator."""

import inspect
from collections.abc import Callable
from contextlib import aclosing
from functools import wraps
from typing import Any, TypeVar, cast

from emoguard.adapters.agent.call import Call
from emoguard.adapters.agent.steps import Steps
from emoguard.adapters.agent.streams import AsyncStream, Stream
from emoguard.models.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])


def decorate(function: F, *, steps: Steps, argument: str | None, buffer: bool) -> F:
    if not callable(function):
        raise InputError(f"the hook decorates a function, not a {type(function).__name__}; for a list, call before()")
    signature = inspect.signature(function)
    name = _messages_parameter(signature, argument)

    def start(*args: Any, **kwargs: Any) -> Call:
        return Call(function, signature.bind(*args, **kwargs), name, steps, buffer)

    def plain(*args: Any, **kwargs: Any) -> Any:
        call = start(*args, **kwargs)
        turn = steps.before(call.messages, call.arguments)
        return call.finish(turn) if turn.handover is None else turn.handover

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        call = start(*args, **kwargs)
        turn = await steps.abefore(call.messages, call.arguments)
        return await call.afinish(call(turn.messages), turn) if turn.handover is None else turn.handover

    def generator(*args: Any, **kwargs: Any) -> Stream:
        reply = plain(*args, **kwargs)
        yield from [reply] if isinstance(reply, str) else reply

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncStream:
        if isinstance(reply := await coroutine(*args, **kwargs), str):
            yield reply
            return
        async with aclosing(reply):
            async for chunk in reply:
                yield chunk

    kinds = (
        (inspect.isasyncgenfunction, async_generator),
        (inspect.isgeneratorfunction, generator),
        (inspect.iscoroutinefunction, coroutine),
    )
    targets = (function, type(function).__call__)
    wrapper: Any = next((wrapper for is_kind, wrapper in kinds if any(map(is_kind, targets))), plain)
    return cast(F, wraps(function)(wrapper))


def _messages_parameter(signature: inspect.Signature, argument: str | None) -> str:
    named = [p.name for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    candidates = [name for name in named if name not in ("self", "cls")]
    if argument is not None and argument not in candidates:
        raise InputError(f"the function has no parameter named {argument!r}")
    if not candidates:
        raise InputError("the function needs a named parameter for its messages")
    return argument or ("messages" if "messages" in candidates else candidates[0])
