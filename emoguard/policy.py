"""Decides what to do about a reading: whether to warn, where to route, and how to reply."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from emoguard.explanation import Word
from emoguard.models.errors import InputError
from emoguard.models.labels import EMOTIONS, LABELS, Emotion, Label
from emoguard.models.normaliser import plain
from emoguard.models.thresholds import Thresholds
from emoguard.mood import Decay, Feeling, Mood, signal_of
from emoguard.scorer import Reading
from emoguard.validation import check_choice, check_number, check_texts, from_table

Sensitivity = Literal["low", "normal", "high"]

FORMAT = 1  # of policy files
DEFAULT, HUMAN = "default", "human"
ROUTES = {"calm": DEFAULT, "angry": "deescalate", "sad": "comfort", "afraid": "reassure", "happy": "celebrate"}
GUIDANCE = {
    DEFAULT: "",
    "deescalate": "The user is angry. Acknowledge the problem in one sentence, without arguing or blaming. "
    "Then give a concrete next step. Be brief, and do not be cheerful.",
    "comfort": "The user is sad. Show briefly and warmly that you heard them before you offer anything. "
    "Do not joke, and do not rush to solutions.",
    "reassure": "The user is worried. Be calm and specific: say what is known and what happens next. "
    "Promise nothing that you cannot be sure of.",
    "celebrate": "The user is happy. Share their pleasure in a few words, then carry on.",
    HUMAN: "The user needs a person. Acknowledge how they feel, keep it short, and offer to bring in someone "
    "who can help. Do not repeat earlier answers.",
}
WARNINGS = {
    "heated": "This may come across as hurtful. Send it anyway, edit it, or cancel?",
    "angry": "This may come across as annoyed. Send it anyway, edit it, or cancel?",
}
_HELD_PRIORITY = 0.75  # whoever waits for a person comes before anyone who does not


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether a draft deserves a second thought."""

    warn: bool
    message: str  # for the author's eyes only; empty when there is no warning
    reading: Reading
    history_unavailable: bool = False  # the store was down, so the draft was judged without the earlier turns
    words: tuple[Word, ...] = field(default=(), repr=False)  # that drove the warning, if asked for; users' text


@dataclass(frozen=True, slots=True)
class Advice:
    """How to treat a turn that was sent."""

    reading: Reading
    mood: Mood
    route: str
    priority: float  # 0 to 1, upset people first
    guidance: str  # a fixed instruction for the reply; never holds user text
    escalated: bool  # True once, on the turn that first routes to a person
    history_unavailable: bool = False  # the store was down, so the turn stood alone and may not have been recorded


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Sends a message to `route` when all of the conditions that are set hold."""

    route: str
    phrases: Sequence[str] = ()  # any of these, as whole words in any letter case
    label: Label | None = None
    emotion: Emotion | None = None
    min_heated: float = 0.0
    min_level: float = 0.0
    when: Callable[[str, Reading, Mood], bool] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.phrases, list | tuple) or not all(
            isinstance(p, str) and p.strip() for p in self.phrases
        ):
            raise InputError("phrases must be a list of non-empty strings")
        object.__setattr__(self, "phrases", tuple(self.phrases))
        check_choice("label", self.label, (None, *LABELS))
        check_choice("emotion", self.emotion, (None, *EMOTIONS))
        check_number("min_heated", self.min_heated, 0, 1)
        check_number("min_level", self.min_level, 0, 1)
        if self.when is not None and not callable(self.when):
            raise InputError("when must be a function of text, reading and mood")

    def matches(self, text: str, reading: Reading, mood: Mood) -> bool:
        return (
            self.label in (None, reading.label)
            and self.emotion in (None, *reading.detected)
            and reading.heated >= self.min_heated
            and mood.level >= self.min_level
            and (not self.phrases or self._pattern.search(plain(text)) is not None)
            and (self.when is None or self.when(text, reading, mood))
        )

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        phrases = (r"\s+".join(map(re.escape, plain(phrase).split())) for phrase in self.phrases)
        return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Thresholds, wording and routes. The three mappings need hold only what differs from the defaults."""

    sensitivity: Sensitivity = "normal"
    heated_threshold: float | None = None  # in place of the model's own
    angry_turns: int = 3  # this many running route to a person; 0 for never
    distressed_turns: int = 3  # the same for sad or afraid turns
    inbox_head_start: float = 1800.0  # seconds of waiting that a priority of 1 is worth in the inbox
    decay: Decay = field(default_factory=Decay)
    warnings: Mapping[str, str] = field(default_factory=dict)
    routes: Mapping[str, str] = field(default_factory=dict)  # by feeling
    guidance: Mapping[str, str] = field(default_factory=dict)  # by route; a new key makes a new route
    rules: Sequence[Rule] = ()  # the first that matches wins

    def __post_init__(self) -> None:
        check_choice("sensitivity", self.sensitivity, get_args(Sensitivity))
        if self.heated_threshold is not None:
            check_number("heated_threshold", self.heated_threshold, 0, 1)
        check_number("angry_turns", self.angry_turns, 0, whole=True)
        check_number("distressed_turns", self.distressed_turns, 0, whole=True)
        check_number("inbox_head_start", self.inbox_head_start, 0, 1e9)
        if not isinstance(self.decay, Decay):
            raise InputError("decay must be a Decay")
        if not isinstance(self.rules, list | tuple) or not all(isinstance(rule, Rule) for rule in self.rules):
            raise InputError("rules must be a list of Rule")
        object.__setattr__(self, "rules", tuple(self.rules))
        for name, defaults in (("warnings", WARNINGS), ("routes", ROUTES), ("guidance", GUIDANCE)):
            object.__setattr__(self, name, defaults | check_texts(name, getattr(self, name)))
        for kind in self.warnings:
            check_choice("a key of warnings", kind, tuple(WARNINGS))
        for feeling in self.routes:
            check_choice("a key of routes", feeling, get_args(Feeling))
        for route in (*self.routes.values(), *(rule.route for rule in self.rules)):
            check_choice("a route (give a new one its guidance)", route, tuple(self.guidance))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Policy":
        """Read a TOML file."""
        try:
            settings = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
            if (found := settings.pop("format", FORMAT)) != FORMAT:
                raise InputError(f"it has format {found!r}, and this release reads format {FORMAT}")
            if not isinstance(rules := settings.get("rules", []), list):
                raise InputError("write each rule under [[rules]]")
            settings["rules"] = [from_table(Rule, rule, "a rule") for rule in rules]
            settings["decay"] = from_table(Decay, settings.get("decay", {}), "decay")
            return from_table(cls, settings, "the policy")
        except OSError as error:
            raise InputError(f"cannot read the policy {path}: {error.strerror}") from None
        except ValueError as error:
            raise InputError(f"the policy {path} is not valid: {error}") from None

    def verdict(self, reading: Reading, thresholds: Thresholds) -> Verdict:
        least = self.heated_threshold
        if least is None:
            least = thresholds.very_heated if self.sensitivity == "low" else thresholds.heated
        heated = reading.heated >= least
        if reading.label == "angry" and (heated or self.sensitivity == "high"):
            return Verdict(True, self.warnings["heated" if heated else "angry"], reading)
        return Verdict(False, "", reading)

    def advise(self, text: str, reading: Reading, mood: Mood | None = None, *, held: bool = False) -> Advice:
        """`mood` includes this turn; left out, it is the author's first. `held`: they already wait for a person."""
        if mood is None:
            mood = self.decay.after_turn(Mood(), signal_of(reading))
        route = HUMAN if held else self._route(text, reading, mood)
        return self.advice(reading, mood, route, escalated=route == HUMAN and not held)

    def advice(self, reading: Reading, mood: Mood, route: str, *, escalated: bool = False) -> Advice:
        """The advice for a route that is already chosen."""
        priority = _HELD_PRIORITY + (1 - _HELD_PRIORITY) * mood.level if route == HUMAN else _HELD_PRIORITY * mood.level
        return Advice(reading, mood, route, priority, self.guidance[route], escalated)

    def no_advice(self) -> Advice:
        """For when there is nothing to read, or reading failed."""
        return self.advice(Reading.unread(), Mood(), DEFAULT)

    def _route(self, text: str, reading: Reading, mood: Mood) -> str:
        if 0 < (self.angry_turns if mood.feeling == "angry" else self.distressed_turns) <= mood.streak:
            return HUMAN
        for rule in self.rules:
            if rule.matches(text, reading, mood):
                return rule.route
        signal = signal_of(reading)
        return self.routes[signal.feeling if signal else "calm"]
