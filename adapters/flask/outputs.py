"""What each call answers, as JSON values. OpenAPI describes these types."""

from typing import Literal, cast

from typing_extensions import TypedDict

from emoguard import Advice, Mood, Reading, Verdict, Waiting
from emoguard.models.labels import Label
from emoguard.mood import Feeling, Trend


class MoodBody(TypedDict):
    level: float
    trend: Trend
    streak: int
    feeling: Feeling


class ReadingBody(TypedDict):
    label: Label
    scores: dict[str, float]
    emotions: dict[str, float]
    detected: list[str]
    heated: float
    readable: bool


class ReadingsBody(TypedDict):
    readings: list[ReadingBody]


class WordBody(TypedDict):
    """`start` and `end` count Unicode code points."""

    text: str
    start: int
    end: int


class VerdictBody(TypedDict):
    warn: bool
    message: str
    words: list[WordBody]
    reading: ReadingBody
    history_unavailable: bool


class PublicVerdictBody(VerdictBody):
    """`mood` and `route` are what they would be if the draft were sent."""

    mood: MoodBody
    route: str


class AdviceBody(TypedDict):
    route: str
    priority: float
    guidance: str
    escalated: bool
    mood: MoodBody
    reading: ReadingBody
    history_unavailable: bool


class ConversationBody(TypedDict):
    """`mood` is that of `speaker`, or else of the most upset user. A stranger is calm."""

    conversation: str
    mood: MoodBody
    speakers: dict[str, MoodBody]


class WaitingBody(TypedDict):
    conversation: str
    speaker: str
    priority: float
    route: str
    mood: MoodBody
    waited: float


class InboxBody(TypedDict):
    conversations: list[WaitingBody]


class StatusBody(TypedDict):
    status: Literal["ok", "degraded"]


class Problem(TypedDict):
    code: str
    message: str
    field: str | None


class ErrorBody(TypedDict):
    error: Problem


def mood_body(mood: Mood) -> MoodBody:
    return {"level": round(mood.level, 4), "trend": mood.trend, "streak": mood.streak, "feeling": mood.feeling}


def reading_body(reading: Reading) -> ReadingBody:
    return cast(ReadingBody, reading.to_dict())


def verdict_body(verdict: Verdict) -> VerdictBody:
    return {
        "warn": verdict.warn,
        "message": verdict.message,
        "words": [{"text": text, "start": start, "end": end} for text, start, end in verdict.words],
        "reading": reading_body(verdict.reading),
        "history_unavailable": verdict.history_unavailable,
    }


def advice_body(advice: Advice) -> AdviceBody:
    return {
        "route": advice.route,
        "priority": round(advice.priority, 4),
        "guidance": advice.guidance,
        "escalated": advice.escalated,
        "mood": mood_body(advice.mood),
        "reading": reading_body(advice.reading),
        "history_unavailable": advice.history_unavailable,
    }


def waiting_body(waiting: Waiting) -> WaitingBody:
    return {
        "conversation": waiting.conversation,
        "speaker": waiting.speaker,
        "priority": round(waiting.priority, 4),
        "route": waiting.route,
        "mood": mood_body(waiting.mood),
        "waited": round(waiting.waited, 1),
    }
