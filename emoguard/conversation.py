"""What is remembered of a conversation. Values are immutable, so a store can share them or retry a change."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from emoguard.inbox import Wait
from emoguard.models.turns import CONTEXT_TURNS, EarlierTurn, cut_turn
from emoguard.mood import Decay, Mood, Signal, signal_of
from emoguard.policy import DEFAULT, HUMAN, Advice, Policy
from emoguard.scorer import Reading

Role = Literal["user", "bot", "staff"]

KEPT_TURNS = CONTEXT_TURNS + 1  # the latest turn keeps its own context, in case it is edited
LEDGER_ENTRIES = 32  # for each speaker
MAX_SPEAKERS = 100


class Sent(NamedTuple):
    """A turn as it arrives."""

    text: str
    speaker: str
    role: Role
    message_id: str | None
    at: float
    to: str | None = None  # the user that a bot or staff turn answers


class Turn(NamedTuple):
    speaker: str
    message_id: str | None
    text: str  # cut to what the model reads of an earlier turn
    thread: str  # the user whose exchange it belongs to: its author, or the one that a bot or staff answered


class Entry(NamedTuple):
    """One turn's part in a mood, kept so that an edit can take its place."""

    message_id: str | None
    checksum: int  # of the text: tells a retry from an edit
    at: float
    signal: Signal | None
    before: Mood


class Person(NamedTuple):
    role: Role
    ledger: tuple[Entry, ...] = ()
    mood: Mood = Mood()  # as of the last entry
    settled: int = 0  # how many of the first entries came before the last `resolve`
    held: bool = False  # routed to a person, and not yet resolved
    wait: Wait | None = None  # in the inbox

    def mood_at(self, at: float, decay: Decay) -> Mood:
        return decay.after_silence(self.mood, at - self.ledger[-1].at) if self.ledger else self.mood

    def find(self, message_id: str | None) -> int | None:
        if message_id is None:
            return None
        return next((at for at, entry in enumerate(self.ledger) if entry.message_id == message_id), None)

    def appended(self, entry: Entry, decay: Decay) -> "Person":
        at = max(entry.at, self.ledger[-1].at) if self.ledger else entry.at
        before = self.mood_at(at, decay)
        ledger = (*self.ledger, Entry(entry.message_id, entry.checksum, at, entry.signal, before))
        dropped = max(len(ledger) - LEDGER_ENTRIES, 0)
        mood = decay.after_turn(before, entry.signal)
        return Person(self.role, ledger[dropped:], mood, max(self.settled - dropped, 0), self.held, self.wait)

    def edited(self, position: int, entry: Entry, decay: Decay) -> "Person":
        """The mood as if the turn had been sent that way. A resolved turn no longer bears on it."""
        old, later = self.ledger[position], self.ledger[position + 1 :]
        ledger = (*self.ledger[:position], old._replace(checksum=entry.checksum, signal=entry.signal))
        if position < self.settled:
            return self._replace(ledger=ledger + later)
        person = self._replace(ledger=ledger, mood=decay.after_turn(old.before, entry.signal))
        for following in later:
            person = person.appended(following, decay)
        return person

    def waiting(self, at: float, advice: Advice, head_start: float) -> "Person":
        """In the inbox. Writing again changes a user's priority, but never restarts their wait."""
        since = at if self.wait is None else self.wait.since
        return self._replace(wait=Wait(since, advice.priority, advice.route, since - advice.priority * head_start))


class Conversation(NamedTuple):
    people: Mapping[str, Person] = {}  # the one who spoke last comes last
    turns: tuple[Turn, ...] = ()
    at: float = 0.0  # of the latest turn

    def context_for(
        self, speaker: str, role: Role, message_id: str | None = None, to: str | None = None
    ) -> tuple[EarlierTurn, ...]:
        """The turns before a new message, or before the one that `message_id` names. In a group, no strangers'."""
        turns, thread = self.turns, self._thread(speaker, role, to)
        if speaker in self.people and self.people[speaker].find(message_id) is not None:
            position = self._position(speaker, message_id)
            if position is None:
                return ()
            turns, thread = turns[:position], turns[position].thread
        if _is_group({**self.people, speaker: self.people.get(speaker) or Person(role)}):
            turns = tuple(turn for turn in turns if turn.thread == thread)
        return tuple(EarlierTurn(turn.speaker == speaker, turn.text) for turn in turns[-CONTEXT_TURNS:])

    def observed(self, sent: Sent, reading: Reading, policy: Policy) -> tuple["Conversation", Advice]:
        person = self.people.get(sent.speaker, Person(sent.role))._replace(role=sent.role)
        checksum = zlib.crc32(sent.text.encode(errors="surrogatepass"))
        entry = Entry(sent.message_id, checksum, sent.at, signal_of(reading) if sent.role == "user" else None, Mood())
        position = person.find(sent.message_id)
        retried = position is not None and person.ledger[position].checksum == checksum
        if position is None:
            person = person.appended(entry, policy.decay)
        elif not retried:
            person = person.edited(position, entry, policy.decay)

        if sent.role != "user":
            advice = policy.advice(reading, Mood(), DEFAULT)
        else:
            advice = policy.advise(sent.text, reading, person.mood, held=person.held)
            if retried and advice.escalated:  # it was escalated when it first came, and has been resolved since
                advice = policy.advice(reading, person.mood, DEFAULT)
            person = person._replace(held=advice.route == HUMAN)
            if position is None or person.wait or advice.escalated:  # editing an answered turn starts no new wait
                person = person.waiting(sent.at, advice, policy.inbox_head_start)
        if retried:
            return self, advice
        if position is not None:
            return self._with_edit(sent, person), advice
        conversation = self.with_turn(sent, person)
        return (conversation._answered() if sent.role == "staff" else conversation), advice

    def first_waiting(self, escalated: bool = False) -> tuple[str, Wait] | None:
        """The user who gives the conversation its place in the inbox; with `escalated`, of those routed to a person."""
        waits = [(name, p.wait) for name, p in self.people.items() if p.wait and (p.held or not escalated)]
        return min(waits, key=lambda named: named[1].place, default=None)

    def resolved(self) -> "Conversation":
        """Nobody waits for a person, and every mood starts afresh. Message ids are still known."""
        people = {name: Person(p.role, p.ledger, settled=len(p.ledger)) for name, p in self.people.items()}
        return self._replace(people=people)

    def without(self, speaker: str) -> "Conversation":
        """Less a speaker, their turns, and the answers that they were given."""
        people = {name: person for name, person in self.people.items() if name != speaker}
        turns = tuple(turn for turn in self.turns if speaker not in (turn.speaker, turn.thread))
        return self._replace(people=people, turns=turns)

    def _answered(self) -> "Conversation":
        return self._replace(people={name: person._replace(wait=None) for name, person in self.people.items()})

    def with_turn(self, sent: Sent, person: Person) -> "Conversation":
        people = {name: other for name, other in self.people.items() if name != sent.speaker} | {sent.speaker: person}
        turn = Turn(sent.speaker, sent.message_id, cut_turn(sent.text), self._thread(sent.speaker, sent.role, sent.to))
        turns = (*self.turns, turn)
        turns = _latest_of_each_thread(turns) if _is_group(people) else turns[-KEPT_TURNS:]
        conversation = self._replace(people=people, turns=turns, at=max(self.at, sent.at))
        if len(people) > MAX_SPEAKERS:  # the longest silent goes, but those who wait for a person go last
            return conversation.without(min(self.people, key=lambda name: people[name].held))
        return conversation

    def _with_edit(self, sent: Sent, person: Person) -> "Conversation":
        turns = list(self.turns)
        if (position := self._position(sent.speaker, sent.message_id)) is not None:
            turns[position] = turns[position]._replace(text=cut_turn(sent.text))
        return self._replace(people={**self.people, sent.speaker: person}, turns=tuple(turns))

    def _thread(self, speaker: str, role: Role, to: str | None) -> str:
        return speaker if role == "user" else to or (self.turns[-1].thread if self.turns else speaker)

    def _position(self, speaker: str, message_id: str | None) -> int | None:
        wanted = (speaker, message_id)
        return next((at for at, turn in enumerate(self.turns) if (turn.speaker, turn.message_id) == wanted), None)


def _is_group(people: Mapping[str, Person]) -> bool:
    """More than two parties, where the bot and the staff together are one."""
    users = sum(person.role == "user" for person in people.values())
    return users + (users < len(people)) > 2


def _latest_of_each_thread(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    seen: Counter[str] = Counter()
    kept = []
    for turn in reversed(turns):
        seen[turn.thread] += 1
        if seen[turn.thread] <= KEPT_TURNS:
            kept.append(turn)
    return tuple(reversed(kept))
