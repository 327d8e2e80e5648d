"""Works out a person's mood from the history that comes with each request, so that no store is needed."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Literal, NamedTuple

from cachetools import TTLCache, cached

from emoguard.models.turns import MAX_CHARACTERS, Message, make_message
from emoguard.mood import UPSET, signal_of
from emoguard.policy import HUMAN, Advice, Policy, Verdict
from emoguard.prose import prose
from emoguard.scorer import Reading, Scorer

_FADING_TURNS = 5  # the calm turns in which the worst mood fades, at the default decay
_CACHED_READINGS, _CACHED_CHARACTERS, _CACHED_SECONDS = 5000, 8_000_000, 1800


class Said(NamedTuple):
    """One entry of a history. A tool's text is never read."""

    role: Literal["human", "bot", "tool"]
    text: str = ""
    speaker: str | None = None


class _Turn(NamedTuple):
    message: Message
    answered: bool  # the bot spoke between the person's previous turn and this one


class HistoryReader:
    """Reads only the latest turns, and each of them once. The caches save time and never change an answer."""

    def __init__(self, scorer: Scorer, policy: Policy) -> None:
        self.policy = policy
        self._scorer = scorer
        self._window = max(policy.angry_turns, policy.distressed_turns, 1) + _FADING_TURNS
        self._lock = threading.Lock()
        self._readings: TTLCache[int, Reading] = TTLCache(_CACHED_READINGS, _CACHED_SECONDS)
        texts: TTLCache[int, str] = TTLCache(_CACHED_CHARACTERS, _CACHED_SECONDS, getsizeof=lambda t: len(t) + 500)
        self._prose = cached(texts, key=hash, lock=self._lock)(prose)

    def advise(self, newest_first: Iterable[Said]) -> Advice:
        """Advice on answering the latest human turn."""
        turns: list[_Turn] = []
        context: list[dict[str, str]] = []
        since: set[str] = set()  # who has spoken since the last human turn
        for said in reversed(list(self._recent(newest_first))):
            if said.role == "human":
                turns.append(_Turn(make_message(said.text, context, said.role), bool(since)))
                since = set()
            else:
                since.add(said.role)
            if said.text:
                context.append({"speaker": said.role, "text": said.text})
        advice = self._followed(turns[-self._window :])
        return replace(advice, escalated=False) if "tool" in since else advice  # it was told before the tools ran

    def judge(self, reply: str) -> Verdict:
        """The verdict on a bot's draft, less its code and quotations."""
        reading = self._scorer.score(prose(make_message(reply).text))
        return self.policy.verdict(reading, self._scorer.thresholds)

    def _recent(self, newest_first: Iterable[Said]) -> Iterator[Said]:
        """The latest speaker's turns as prose, and what answered them. One more than the window, as its context."""
        answers: list[Said] = []
        count, speaker = 0, None
        for said, previous in pairwise(chain(newest_first, [Said("bot")])):
            if said.role != "human":
                answers.append(said)
            elif count and said.speaker != speaker:  # in a group, what a stranger was told is no context
                yield from (Said(answer.role) for answer in answers)
                answers = []
            else:
                too_long = count and len(said.text) > MAX_CHARACTERS  # it was refused when it was the latest
                text = "" if too_long else self._prose(make_message(said.text).text)
                if text or previous.role == "bot":  # a paste or a picture belongs to the turn that it follows
                    yield from (*answers, said._replace(text=text))
                    answers, count, speaker = [], count + 1, said.speaker
                    if count > self._window:
                        return
        yield from answers

    def _followed(self, turns: list[_Turn]) -> Advice:
        """Nobody can `resolve` a history, so the `human` route holds until the mood has passed."""
        advice = self.policy.no_advice()
        for turn, reading in zip(turns, self._read([turn.message for turn in turns]), strict=True):
            waiting, untold = advice.route == HUMAN, advice.escalated and not turn.answered
            mood = self.policy.decay.after_turn(advice.mood, signal_of(reading))
            held = untold or (waiting and mood.feeling in UPSET)
            advice = self.policy.advise(turn.message.text, reading, mood, held=held)
            if waiting:
                advice = replace(advice, escalated=untold)
        return advice

    def _read(self, messages: list[Message]) -> list[Reading]:
        with self._lock:
            known = {message: reading for message in messages if (reading := self._readings.get(hash(message)))}
        new = [message for message in dict.fromkeys(messages) if message not in known]
        found = dict(zip(new, self._scorer.read_many(new), strict=True))
        with self._lock:
            self._readings.update({hash(message): reading for message, reading in found.items()})
        known |= found
        return [known[message] for message in messages]
