"""What the hook returns. No repr shows any text."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from emoguard.policy import Advice
from emoguard.scorer import Reading
from emoguard.tone import Problem

Action = Literal["report", "retry", "replace"]
M = TypeVar("M")
R = TypeVar("R")


@dataclass(frozen=True)
class Guided(Generic[M]):
    """A request that is ready for the model."""

    messages: M = field(repr=False)  # with guidance, unless the user is calm
    advice: Advice
    history: M = field(repr=False)  # as it was given
    context: Any = field(default=None, repr=False)  # the caller's own: says which conversation this is
    handover: str | None = field(default=None, repr=False)  # what `on_handover` wants said in place of the agent


@dataclass(frozen=True)
class Review(Generic[R]):
    """What became of a draft."""

    reply: R = field(repr=False)  # the one to send
    draft: R = field(repr=False)  # the one that was checked
    turn: Guided[Any] = field(repr=False)
    reading: Reading | None = None  # of the draft; None after a fault
    problem: Problem | None = None
    action: Action | None = None  # what is done about the problem
    retried: bool = False  # the draft is a second attempt

    @property
    def fits(self) -> bool:
        return self.problem is None
