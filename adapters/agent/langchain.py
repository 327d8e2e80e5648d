"""LangChain middleware: `create_agent(model, middleware=[EmotionMiddleware()])`."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from emoguard.adapters.agent.hook import EmotionHook
from emoguard.adapters.agent.replies import WHOLE, Replies
from emoguard.adapters.agent.shapes import content_text
from emoguard.adapters.agent.steps import Steps
from emoguard.faults import contained
from emoguard.history import Said
from emoguard.models.errors import needs_extra

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
    from langchain_core.runnables import ensure_config

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class EmotionMiddleware(AgentMiddleware[Any, Any, Any]):
    """Guidance goes to the model only, never into the agent's state. Callbacks get the `Runtime` as their context."""

    def __init__(self, hook: EmotionHook | None = None) -> None:
        self._steps = replace((hook or EmotionHook()).steps, prompts=_Prompts(), replies=Replies(_text, _with_text))

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response | AIMessage:
        def call(messages: list[AnyMessage]) -> Response:
            return handler(request.override(messages=messages))

        turn = self._steps.before(request.messages, request.runtime)
        if turn.handover is not None:
            return AIMessage(turn.handover)
        return self._steps_now().after(call(turn.messages), turn, call).reply

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> Response | AIMessage:
        async def call(messages: list[AnyMessage]) -> Response:
            return await handler(request.override(messages=messages))

        turn = await self._steps.abefore(request.messages, request.runtime)
        if turn.handover is not None:
            return AIMessage(turn.handover)
        return (await self._steps_now().aafter(await call(turn.messages), turn, call)).reply

    def _steps_now(self) -> Steps:
        """Tokens reach the user through a callback handler that taps the model's output."""
        with contained("agent.after"):
            handlers = getattr(ensure_config().get("callbacks"), "handlers", ())
            if not any(hasattr(handler, "tap_output_iter") for handler in handlers):
                return self._steps
        return self._steps.reporting()


class _Prompts:
    def newest_first(self, messages: list[AnyMessage]) -> Iterator[Said]:
        for message in reversed(messages):
            if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:  # not a summary
                yield Said("human", content_text(message), message.name)
            elif isinstance(message, AIMessage):
                yield Said("bot", content_text(message))
            elif isinstance(message, ToolMessage):
                yield Said("tool")

    def with_note(self, messages: list[AnyMessage], note: str) -> list[AnyMessage]:
        return [*messages, HumanMessage(note)] if note else list(messages)


def _text(response: Response) -> str:
    """Structured output is for a program to read, and is left alone."""
    return content_text(response.result[0]) if response.result and response.structured_response is None else ""


def _with_text(response: Response, text: str) -> Response:
    return replace(response, result=[WHOLE.with_text(response.result[0], text), *response.result[1:]])
