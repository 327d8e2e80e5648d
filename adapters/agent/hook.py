"""The hook's public face."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, get_args, overload

from emoguard.adapters.agent.decorator import F, decorate
from emoguard.adapters.agent.notes import Notes
from emoguard.adapters.agent.prompts import ApiPrompts, Format
from emoguard.adapters.agent.replies import WHOLE
from emoguard.adapters.agent.results import Action, Guided, M, R, Review
from emoguard.adapters.agent.steps import OnHandover, OnMisfit, Steps
from emoguard.guard import Guard
from emoguard.history import HistoryReader
from emoguard.models.errors import InputError
from emoguard.scorer import Scorer
from emoguard.tone import Tone
from emoguard.validation import check_choice

_latest_turn: ContextVar[Guided[Any] | None] = ContextVar("emoguard_latest_turn", default=None)


def guard_or_default(guard: Guard | None) -> Guard:
    """One message at a time is answered sooner by the CPU than by a GPU."""
    if not isinstance(guard, Guard | None):
        raise InputError(f"guard must be a Guard, not {type(guard).__name__}")
    return Guard(Scorer(device="cpu")) if guard is None else guard


class EmotionHook:
    """Adds tone guidance before a model call and checks the reply after it. Safe to share between conversations."""

    def __init__(
        self,
        guard: Guard | None = None,
        *,
        format: Format | None = None,
        action: Action = "report",
        on_handover: OnHandover | None = None,
        on_misfit: OnMisfit | None = None,
        tone: Tone | None = None,
    ) -> None:
        """`guard` gives the model and the policy; its store is not used. `action` is taken on an unfit reply."""
        check_choice("action", action, get_args(Action))
        for name, callback in (("on_handover", on_handover), ("on_misfit", on_misfit)):
            if callback is not None and not callable(callback):
                raise InputError(f"{name} must be a function")
        guard, tone = guard_or_default(guard), tone or Tone()
        reader, notes = HistoryReader(guard.scorer, guard.policy), Notes(guard.policy, tone)
        self.steps = Steps(reader, tone, notes, ApiPrompts(notes.known, format), WHOLE, action, on_handover, on_misfit)

    def before(self, messages: M, *, context: Any = None) -> Guided[M]:
        """A copy of `messages` with guidance, and the advice behind it. `context` is passed on to the callbacks."""
        _latest_turn.set(turn := self.steps.before(messages, context))
        return turn

    async def abefore(self, messages: M, *, context: Any = None) -> Guided[M]:
        _latest_turn.set(turn := await self.steps.abefore(messages, context))
        return turn

    def after(self, reply: R, turn: Guided[Any] | None = None, *, retry: Callable[[Any], R] | None = None) -> Review[R]:
        """Check a draft against `turn`, which by default is the latest `before` in this thread or task.

        `retry` is called once, with the messages of `turn` and a correction, if the draft does not fit.
        """
        return self._steps_for(retry).after(reply, self._turn(turn, retry), retry)

    async def aafter(
        self, reply: R, turn: Guided[Any] | None = None, *, retry: Callable[[Any], Awaitable[R]] | None = None
    ) -> Review[R]:
        return await self._steps_for(retry).aafter(reply, self._turn(turn, retry), retry)

    @overload
    def __call__(self, function: F, *, argument: str | None = None, buffer: bool = False) -> F: ...

    @overload
    def __call__(self, *, argument: str | None = None, buffer: bool = False) -> Callable[[F], F]: ...

    def __call__(self, function: Any = None, *, argument: str | None = None, buffer: bool = False) -> Any:
        """Decorate a sync, async or streaming reply function.

        `argument` names the parameter with the messages. `buffer` holds a stream back until it has been checked.
        """
        decorator = partial(decorate, steps=self.steps, argument=argument, buffer=buffer)
        return decorator if function is None else decorator(function)

    def _steps_for(self, retry: object) -> Steps:
        return self.steps if retry is None else replace(self.steps, action="retry")

    def _turn(self, turn: Guided[Any] | None, retry: object) -> Guided[Any]:
        if not isinstance(turn, Guided) and (turn is not None or retry is not None):  # never resend a guessed history
            raise InputError(f"turn must be what before() returned, and retry needs it; got {type(turn).__name__}")
        return turn or _latest_turn.get() or Guided([], self.steps.reader.policy.no_advice(), [])
