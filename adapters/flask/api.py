"""The `/v1` calls: each translates a request to one call of the Guard."""

from emoguard import Mood
from emoguard.adapters.flask import outputs
from emoguard.adapters.flask.extension import State
from emoguard.adapters.flask.inputs import Batch, Draft, InboxQuery, PublicDraft, Query, Row, SentTurn, SpeakerQuery
from emoguard.adapters.flask.operation import Operation
from emoguard.mood import signal_of


def score(state: State, body: Row | Batch) -> outputs.ReadingBody | outputs.ReadingsBody:
    """Score one message, or a batch of them in order."""
    scorer = state.guard.scorer
    if isinstance(body, Row):
        return outputs.reading_body(scorer.score(body.text, body.context, body.speaker))
    readings = scorer.score_many(row if isinstance(row, str) else vars(row) for row in body.texts)
    return {"readings": [outputs.reading_body(reading) for reading in readings]}


def check(state: State, body: Draft) -> outputs.VerdictBody:
    """Judge a draft. Nothing is recorded."""
    return outputs.verdict_body(state.guard.check(**vars(body)))


def observe(state: State, body: SentTurn) -> outputs.AdviceBody:
    """Record a turn that was sent, and advise on the reply."""
    return outputs.advice_body(state.guard.observe(**vars(body)))


def mood(state: State, conversation: str, query: SpeakerQuery) -> outputs.ConversationBody:
    """The moods of a conversation's users."""
    moods = {name: found for name, found in state.guard.moods(conversation).items() if query.speaker in (None, name)}
    return {
        "conversation": conversation,
        "mood": outputs.mood_body(max(moods.values(), key=lambda found: found.level, default=Mood())),
        "speakers": {name: outputs.mood_body(found) for name, found in moods.items()},
    }


def forget(state: State, conversation: str, query: SpeakerQuery) -> None:
    """Drop all that is stored of a conversation, or of one speaker in it."""
    state.guard.forget(conversation, query.speaker)


def resolve(state: State, conversation: str, query: Query) -> None:
    """A person has dealt with it: it leaves the inbox, the `human` route ends, and its moods start afresh."""
    state.guard.resolve(conversation)


def inbox(state: State, query: InboxQuery) -> outputs.InboxBody:
    """Conversations that wait for staff: the most upset first, but waiting counts too."""
    return {"conversations": [outputs.waiting_body(waiting) for waiting in state.guard.inbox(**vars(query))]}


def public_check(state: State, body: PublicDraft) -> outputs.PublicVerdictBody:
    """Judge a draft for a page. It needs no key, is off unless enabled, and reaches no stored conversation."""
    verdict = state.guard.check(body.text, None, body.speaker, context=body.context, explain=body.explain)
    policy, before = state.guard.policy, Mood(**vars(body.mood)) if body.mood else Mood()
    advice = policy.advise(body.text, verdict.reading, policy.decay.after_turn(before, signal_of(verdict.reading)))
    return {**outputs.verdict_body(verdict), "mood": outputs.mood_body(advice.mood), "route": advice.route}


_CONVERSATION = "/v1/conversations/<path:conversation>"
RESOLVE = f"{_CONVERSATION}/resolve"
OPERATIONS = (
    Operation("POST", "/v1/score", score, Row, batch=True),
    Operation("POST", "/v1/check", check, Draft),
    Operation("POST", "/v1/messages", observe, SentTurn),
    Operation("GET", _CONVERSATION, mood, query=SpeakerQuery),
    Operation("DELETE", _CONVERSATION, forget, query=SpeakerQuery),
    Operation("POST", RESOLVE, resolve, query=Query),
    Operation("GET", "/v1/inbox", inbox, query=InboxQuery),
    Operation("POST", "/v1/public/check", public_check, PublicDraft, audience="public"),
)
