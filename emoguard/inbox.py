"""Who is waiting for staff, and in what order."""

from dataclasses import dataclass
from typing import NamedTuple

from emoguard.mood import Mood


class Wait(NamedTuple):
    """A user's turns that no staff turn has followed."""

    since: float  # the time of the first
    priority: float  # of the latest
    route: str
    place: float  # `since`, less a head start for priority. The lowest goes first, so time alone never reorders them


@dataclass(frozen=True, slots=True)
class Waiting:
    """A conversation in the inbox, by the user in it who comes first."""

    conversation: str
    speaker: str
    priority: float
    route: str
    mood: Mood
    waited: float  # seconds
