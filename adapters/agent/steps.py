"""The steps around one model call, for any host. A fault in any of them leaves the call as it would have been."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, MutableSequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, cast

from emoguard.adapters.agent.notes import Notes
from emoguard.adapters.agent.prompts import Prompts
from emoguard.adapters.agent.replies import Replies
from emoguard.adapters.agent.results import Action, Guided, M, R, Review
from emoguard.faults import contained
from emoguard.history import HistoryReader
from emoguard.models.errors import InputError
from emoguard.tone import Problem, Tone, problem_with

_log = logging.getLogger("emoguard")

OnHandover = Callable[[Guided[Any]], object]
OnMisfit = Callable[[Review[Any]], object]


@dataclass(frozen=True)
class Steps:
    """A binding takes a hook's steps, and replaces `prompts` and `replies` with its framework's."""

    reader: HistoryReader
    tone: Tone
    notes: Notes
    prompts: Prompts
    replies: Replies
    action: Action
    on_handover: OnHandover | None
    on_misfit: OnMisfit | None

    def before(self, messages: M, context: Any = None) -> Guided[M]:
        turn = self._guided(messages, context)
        return _handed_over(turn, _call(self.on_handover, turn)) if turn.advice.escalated else turn

    async def abefore(self, messages: M, context: Any = None) -> Guided[M]:
        turn = await asyncio.to_thread(self._guided, messages, context)
        return _handed_over(turn, await _acall(self.on_handover, turn)) if turn.advice.escalated else turn

    def after(self, draft: R, turn: Guided[Any], again: Callable[[Any], R] | None = None) -> Review[R]:
        """`again` makes a second attempt from a list of messages. Without it, `retry` can only report."""
        review = self.review(draft, turn, can_retry=again is not None)
        if again and review.action == "retry":
            with contained("agent.retry"):
                return self.review(again(self.noted(turn.history, turn, review.problem)), turn, retried=True)
        return review

    async def aafter(
        self, draft: R, turn: Guided[Any], again: Callable[[Any], Awaitable[R]] | None = None
    ) -> Review[R]:
        review = await self.areview(draft, turn, can_retry=again is not None)
        if again and review.action == "retry":
            with contained("agent.retry"):
                second = await again(self.noted(turn.history, turn, review.problem))
                return await self.areview(second, turn, retried=True)
        return review

    def review(self, draft: R, turn: Guided[Any], *, can_retry: bool = False, retried: bool = False) -> Review[R]:
        review = self._checked(Review(draft, draft, turn, retried=retried), can_retry)
        if not review.fits:
            _call(self.on_misfit, review)
        return review

    async def areview(
        self, draft: R, turn: Guided[Any], *, can_retry: bool = False, retried: bool = False
    ) -> Review[R]:
        review = await asyncio.to_thread(self._checked, Review(draft, draft, turn, retried=retried), can_retry)
        if not review.fits:
            await _acall(self.on_misfit, review)
        return review

    def noted(self, messages: M, turn: Guided[Any], problem: Problem | None = None) -> M:
        """`messages` with the turn's guidance, and with a correction if there was a `problem`."""
        with contained("agent.before"):
            return cast(M, self.prompts.with_note(messages, self.notes.text(turn.advice.route, problem)))
        return messages

    def reporting(self) -> "Steps":
        """For a reply that has already reached the user."""
        return replace(self, action="report")

    def _guided(self, messages: M, context: Any) -> Guided[M]:
        history = snapshot(messages)
        with contained("agent.before"):
            advice = self.reader.advise(self.prompts.newest_first(history))
            return Guided(self.prompts.with_note(history, self.notes.text(advice.route)), advice, history, context)
        return Guided(snapshot(history), self.reader.policy.no_advice(), history, context)

    def _checked(self, review: Review[R], can_retry: bool) -> Review[R]:
        advice = review.turn.advice
        with contained("agent.after"):
            verdict = self.reader.judge(self.replies.text(review.draft))
            problem = problem_with(verdict, advice.mood)
            review = replace(review, reading=verdict.reading, problem=problem, action=problem and "report")
            if problem and self.action == "replace":
                reply = self.replies.with_text(review.draft, self.tone.replacement(advice))
                review = replace(review, reply=reply, action="replace")
            elif problem and self.action == "retry" and can_retry:
                review = replace(review, action="retry")
        if not review.fits:
            _log.warning("a reply was %s on the %s route; action: %s", review.problem, advice.route, review.action)
        return review


def snapshot(messages: M) -> M:
    """A shallow copy of anything that can be changed in place."""
    return copy(messages) if isinstance(messages, MutableSequence) else messages


def _handed_over(turn: Guided[M], answer: object) -> Guided[M]:
    return replace(turn, handover=answer) if isinstance(answer, str) else turn


def _call(callback: Callable[[Any], object] | None, event: object) -> object:
    with contained("agent.callback"):
        result = None if callback is None else callback(event)
        if inspect.iscoroutine(result):
            result.close()
            raise InputError("an async callback needs an async caller: abefore, aafter or an async function")
        return result
    return None


async def _acall(callback: Callable[[Any], object] | None, event: object) -> object:
    with contained("agent.callback"):
        result = None if callback is None else callback(event)
        return await result if inspect.isawaitable(result) else result
    return None
