"""A Pydantic AI capability: `Agent(model, capabilities=[EmotionCapability()])`."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any, Self

from emoguard.adapters.agent.hook import EmotionHook
from emoguard.adapters.agent.replies import Replies
from emoguard.adapters.agent.results import Guided
from emoguard.history import Said
from emoguard.models.errors import needs_extra
from emoguard.tone import Problem

with needs_extra("pydantic-ai"):
    from pydantic_ai import RetryModelRequest, RunContext
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.exceptions import SkipModelRequest
    from pydantic_ai.messages import (
        ModelMessage,
        ModelRequest,
        ModelResponse,
        TextContent,
        TextPart,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.models import ModelRequestContext

_RUN_ENDED = "Final result processed."  # what an output tool returns


class EmotionCapability(AbstractCapability[Any]):
    """Guidance goes to the model only, never into the saved history. Callbacks get the `RunContext` as theirs."""

    _turn: Guided[list[ModelMessage]] | None = None
    _problem: Problem | None = None  # with the draft that is being retried

    def __init__(self, hook: EmotionHook | None = None) -> None:
        self._steps = replace((hook or EmotionHook()).steps, prompts=_Prompts(), replies=Replies(_text, _with_text))

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return copy(self)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._turn, self._problem = await self._steps.abefore(list(request_context.messages), ctx), None
        if self._turn.handover is not None:
            raise SkipModelRequest(ModelResponse([TextPart(self._turn.handover)]))
        return request_context

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        if self._turn is not None:
            request_context.messages = self._steps.noted(request_context.messages, self._turn, self._problem)
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        if self._turn is None:
            return response
        steps = self._steps.reporting() if request_context.streaming else self._steps
        retried = self._problem is not None
        review = await steps.areview(response, self._turn, can_retry=not retried, retried=retried)
        if review.action == "retry":
            self._problem = review.problem
            raise RetryModelRequest
        return review.reply


class _Prompts:
    def newest_first(self, messages: list[ModelMessage]) -> Iterator[Said]:
        for message in reversed(messages):
            if isinstance(message, ModelResponse):
                yield Said("bot", _text(message))
                continue
            # What a tool attaches to its result is a user part too. Only the next run's prompt is the user's own.
            returns = [part for part in message.parts if isinstance(part, ToolReturnPart)]
            prompts = [part for part in message.parts if isinstance(part, UserPromptPart)]
            if returns and not any(isinstance(part.content, str) and part.content == _RUN_ENDED for part in returns):
                prompts = []
            yield from [Said("human", _prompt_text(part)) for part in reversed(prompts)] or [Said("tool")]

    def with_note(self, messages: list[ModelMessage], note: str) -> list[ModelMessage]:
        """A suspended response is being continued, and has to stay last."""
        if not note or isinstance(messages[-1], ModelResponse):
            return list(messages)
        return [*messages, ModelRequest([UserPromptPart(note)])]


def _prompt_text(part: UserPromptPart) -> str:
    items = [part.content] if isinstance(part.content, str) else part.content
    texts = [item.content if isinstance(item, TextContent) else item for item in items]
    return "\n".join(text for text in texts if isinstance(text, str))


def _text(response: ModelResponse) -> str:
    return response.text or ""


def _with_text(response: ModelResponse, text: str) -> ModelResponse:
    first = next(part for part in response.parts if isinstance(part, TextPart))
    kept = [part for part in response.parts if part is first or not isinstance(part, TextPart)]
    return replace(response, parts=[TextPart(text) if part is first else part for part in kept])
