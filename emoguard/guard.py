"""Joins a scorer, a policy and a store: checks drafts, and follows conversations."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime
from typing import TypedDict, Unpack, get_args

from emoguard import faults
from emoguard.conversation import Conversation, Role, Sent
from emoguard.explanation import driving_words
from emoguard.inbox import Waiting
from emoguard.models.errors import InputError
from emoguard.models.turns import Context, Message, make_message
from emoguard.mood import Mood
from emoguard.policy import Advice, Policy, Verdict
from emoguard.scorer import Reading, Scorer
from emoguard.store import MemoryStore, StillDownError, Store, StoreError
from emoguard.validation import check_number

Id = str | int
When = float | datetime

MAX_ID_CHARACTERS = 256
_LATEST_TIME = 1e11  # seconds; a larger number is a time in milliseconds


class _TurnOptions(TypedDict, total=False):
    role: Role
    context: Context | None


class _CheckOptions(_TurnOptions, total=False):
    explain: bool


class _ObserveOptions(_TurnOptions, total=False):
    message_id: Id | None
    at: When | None
    to: Id | None


class Guard:
    """Safe to share between threads and tasks. Each call has an asyncio twin whose name starts with `a`.

    While the store is down, `check` and `observe` answer with `history_unavailable`, and the rest raise `StoreError`.
    """

    def __init__(self, scorer: Scorer | None = None, policy: Policy | None = None, store: Store | None = None) -> None:
        self.scorer = Scorer() if scorer is None else scorer
        self.policy = Policy() if policy is None else policy
        self.store: Store = MemoryStore() if store is None else store

    def check(
        self,
        text: str,
        conversation: Id | None = None,
        speaker: Id | None = None,
        *,
        role: Role = "user",
        context: Context | None = None,
        explain: bool = False,
    ) -> Verdict:
        """Judge a draft, in the light of `context` or else of the stored turns. Nothing is recorded.

        With `explain`, a verdict that warns has the `words` that drove it.
        """
        message, author = make_message(text, context, speaker), _author(speaker, role)
        unavailable = False
        if conversation is not None and context is None:
            stored, unavailable = self._history(_key("conversation", conversation))
            message = Message(text, stored.context_for(author, role))
        verdict = self.policy.verdict(self.scorer.read(message), self.scorer.thresholds)
        if explain and verdict.warn:
            verdict = replace(verdict, words=driving_words(message, self.scorer, self.warns))
        return replace(verdict, history_unavailable=True) if unavailable else verdict

    def warns(self, reading: Reading) -> bool:
        """Whether a message that reads so deserves a warning."""
        return self.policy.verdict(reading, self.scorer.thresholds).warn

    def observe(
        self,
        text: str,
        conversation: Id | None = None,
        speaker: Id | None = None,
        *,
        role: Role = "user",
        context: Context | None = None,
        message_id: Id | None = None,
        at: When | None = None,
        to: Id | None = None,
    ) -> Advice:
        """Record a turn that was sent, and advise on the reply. With no `conversation`, the turn stands alone.

        A `message_id` that this speaker has used replaces that turn. `at` is the time of a replayed turn.
        `to` is the user that a bot or staff turn answers in a group, if not the one who spoke last.
        """
        message = make_message(text, context, speaker)
        turn_id = None if message_id is None else _key("message_id", message_id)
        sent = Sent(text, _author(speaker, role), role, turn_id, _seconds(at), None if to is None else _key("to", to))
        if conversation is None:
            return Conversation().observed(sent, self.scorer.read(message), self.policy)[1]
        key, unavailable = _key("conversation", conversation), False
        if context is None:
            stored, unavailable = self._history(key)
            message = Message(text, self._live(stored, sent.at).context_for(sent.speaker, role, turn_id, sent.to))
        reading = self.scorer.read(message)  # outside the store's lock

        def record(stored: Conversation) -> tuple[Conversation, Advice]:
            return self._live(stored, sent.at).observed(sent, reading, self.policy)

        if not unavailable:
            try:
                return self.store.update(key, record)
            except StoreError as error:
                _report(error)
        return replace(record(Conversation())[1], history_unavailable=True)

    def mood(self, conversation: Id, speaker: Id | None = None, *, at: When | None = None) -> Mood:
        """A user's mood now, or at the time `at`. A stranger is calm."""
        person = self.store.load(_key("conversation", conversation)).people.get(_author(speaker, "user"))
        return Mood() if person is None else person.mood_at(_seconds(at), self.policy.decay)

    def moods(self, conversation: Id) -> dict[str, Mood]:
        """The mood of each user in a conversation now, by speaker."""
        people, now = self.store.load(_key("conversation", conversation)).people, time.time()
        return {name: p.mood_at(now, self.policy.decay) for name, p in people.items() if p.role == "user"}

    def inbox(self, limit: int = 50, *, escalated: bool = False) -> list[Waiting]:
        """Conversations that staff have neither answered nor resolved: the most upset first, but waiting counts too.

        With `escalated`, only those that were routed to a person.
        """
        check_number("limit", limit, 1, whole=True)
        now, found = time.time(), []
        for key, stored in self.store.inbox(limit, escalated):
            if first := stored.first_waiting(escalated):
                speaker, wait = first
                mood = stored.people[speaker].mood_at(now, self.policy.decay)
                found.append(Waiting(key, speaker, wait.priority, wait.route, mood, max(now - wait.since, 0.0)))
        return found

    def resolve(self, conversation: Id) -> None:
        """A person has dealt with it: end the `human` route, and start its moods afresh."""
        self.store.update(_key("conversation", conversation), lambda stored: (stored.resolved(), None))

    def forget(self, conversation: Id, speaker: Id | None = None) -> None:
        """Drop all that is stored of one speaker in a conversation, or of the whole of it."""
        name = None if speaker is None else _key("speaker", speaker)
        self.store.update(
            _key("conversation", conversation),
            lambda stored: (Conversation() if name is None else stored.without(name), None),
        )

    async def acheck(
        self, text: str, conversation: Id | None = None, speaker: Id | None = None, **options: Unpack[_CheckOptions]
    ) -> Verdict:
        return await asyncio.to_thread(self.check, text, conversation, speaker, **options)

    async def aobserve(
        self, text: str, conversation: Id | None = None, speaker: Id | None = None, **options: Unpack[_ObserveOptions]
    ) -> Advice:
        return await asyncio.to_thread(self.observe, text, conversation, speaker, **options)

    async def amood(self, conversation: Id, speaker: Id | None = None, *, at: When | None = None) -> Mood:
        return await asyncio.to_thread(self.mood, conversation, speaker, at=at)

    async def amoods(self, conversation: Id) -> dict[str, Mood]:
        return await asyncio.to_thread(self.moods, conversation)

    async def ainbox(self, limit: int = 50, *, escalated: bool = False) -> list[Waiting]:
        return await asyncio.to_thread(self.inbox, limit, escalated=escalated)

    async def aresolve(self, conversation: Id) -> None:
        await asyncio.to_thread(self.resolve, conversation)

    async def aforget(self, conversation: Id, speaker: Id | None = None) -> None:
        await asyncio.to_thread(self.forget, conversation, speaker)

    def _history(self, key: str) -> tuple[Conversation, bool]:
        """What is stored, and whether it is empty only because the store is down."""
        try:
            return self.store.load(key), False
        except StoreError as error:
            _report(error)
            return Conversation(), True

    def _live(self, stored: Conversation, at: float) -> Conversation:
        """A replayed log expires by its own clock, as it would have at the time."""
        return Conversation() if at - stored.at > self.store.ttl else stored


def _report(error: StoreError) -> None:
    if not isinstance(error, StillDownError):  # an outage is logged once for each try, not for each message
        faults.report("store", error)


def _key(name: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{name} must be a string or an integer, not {type(value).__name__}")
    if not 0 < len(key := str(value)) <= MAX_ID_CHARACTERS:
        raise InputError(f"{name} must have 1 to {MAX_ID_CHARACTERS} characters")
    return key


def _author(speaker: Id | None, role: Role) -> str:
    if role not in get_args(Role):
        raise InputError(f"role must be one of {', '.join(get_args(Role))}")
    return role if speaker is None else _key("speaker", speaker)


def _seconds(at: When | None) -> float:
    if at is None:
        return time.time()
    if isinstance(at, datetime):
        return at.timestamp()
    if isinstance(at, bool) or not isinstance(at, int | float) or not 0 <= at < _LATEST_TIME:
        raise InputError("at must be a datetime, or seconds (not milliseconds) since 1970")
    return float(at)
