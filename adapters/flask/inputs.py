"""What each call accepts. These models check requests and describe them in OpenAPI."""

from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag
from typing_extensions import TypedDict

from emoguard.conversation import Role
from emoguard.guard import MAX_ID_CHARACTERS
from emoguard.models.turns import MAX_CHARACTERS
from emoguard.mood import Feeling, Trend


def _by_type(expected: str, **tags: str) -> Discriminator:
    """Picks a union's branch by the value's type, so that a mistake gives one error and not one for each branch."""

    def branch(value: Any) -> str | None:
        return tags.get(type(value).__name__)

    return Discriminator(branch, custom_error_type="wrong_type", custom_error_message=f"Input should be {expected}")


def _not_a_call(name: str) -> str:
    if name.endswith("/resolve"):
        raise ValueError("it must not end with /resolve")
    return name


# JSON has one kind of number, in which 7.0 is 7.
_WHOLE = BeforeValidator(lambda value: int(value) if isinstance(value, float) and value.is_integer() else value)
_STRING_OR_INTEGER = _by_type("a string or an integer", str="<str>", int="<int>", float="<int>")
_STRING_OR_OBJECT = _by_type("a string or an object", str="<str>", dict="<dict>")

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARACTERS)]
# Whatever can be stored can be named in a URL, and so be forgotten.
ConversationName = Annotated[
    Name,
    Field(pattern=r"^[^/\x00-\x1f][^\x00-\x1f]*$", json_schema_extra={"not": {"pattern": "/resolve$"}}),
    AfterValidator(_not_a_call),
]
_Number = Annotated[int, Field(gt=-(2**64), lt=2**64), _WHOLE, Tag("<int>")]
Id = Annotated[Annotated[Name, Tag("<str>")] | _Number, _STRING_OR_INTEGER]
ConversationId = Annotated[Annotated[ConversationName, Tag("<str>")] | _Number, _STRING_OR_INTEGER]


class Turn(TypedDict):
    text: Text
    speaker: NotRequired[Id | None]


Context = Annotated[
    list[Annotated[Annotated[Text, Tag("<str>")] | Annotated[Turn, Tag("<dict>")], _STRING_OR_OBJECT]],
    Field(fail_fast=True, description="Earlier turns, oldest first. The last two count."),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Row(Body):
    text: Text = Field(examples=["I started crying"])
    context: Context | None = None
    speaker: Id | None = None


class Batch(Body):
    texts: list[Annotated[Annotated[Text, Tag("<str>")] | Annotated[Row, Tag("<dict>")], _STRING_OR_OBJECT]] = Field(
        fail_fast=True
    )


class _Placed(Row):
    conversation: ConversationId | None = None
    role: Role = "user"


class _Explained(Row):
    explain: bool = Field(False, description="Name the words that drove a warning.")


class Draft(_Placed, _Explained):
    pass


class SentTurn(_Placed):
    message_id: Id | None = Field(None, description="Sent again, it replaces that turn: a retry or an edit.")
    at: float | None = Field(None, ge=0, lt=1e11, description="Seconds since 1970, for a replayed log.")


class CarriedMood(Body):
    level: float = Field(ge=0, le=1)
    trend: Trend
    streak: Annotated[int, Field(ge=0, le=1_000_000), _WHOLE]
    feeling: Feeling


class PublicDraft(_Explained):
    mood: CarriedMood | None = Field(None, description="From the answer for the last message that was sent.")


class Query(BaseModel):
    """A misspelt `speaker` must not turn forgetting one person into forgetting everyone."""

    model_config = ConfigDict(extra="forbid")


class SpeakerQuery(Query):
    speaker: Name | None = None


class InboxQuery(Query):
    limit: int = Field(50, ge=1, le=1000)
    escalated: bool = Field(False, description="Only conversations that were routed to a person.")


class ReadyQuery(Query):
    strict: bool = Field(False, description="Answer 503 while the store is down.")
