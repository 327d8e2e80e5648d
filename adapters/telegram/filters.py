"""Filters on what the middleware saw. They combine with the library's own, and never match an update without advice."""

from abc import abstractmethod

from telegram import Update
from telegram.ext.filters import UpdateFilter

from emoguard.adapters.telegram.middleware import Observed, observed
from emoguard.models.errors import InputError
from emoguard.models.labels import EMOTIONS, LABELS, Emotion, Label
from emoguard.validation import check_choice, check_number


class _ObservedFilter(UpdateFilter):
    def __init__(self, *arguments: object) -> None:
        super().__init__(name=f"{type(self).__name__}({', '.join(map(repr, arguments))})")

    def filter(self, update: Update) -> bool:
        seen = observed(update)
        return seen is not None and self._matches(seen)

    @abstractmethod
    def _matches(self, seen: Observed) -> bool: ...


class LabelFilter(_ObservedFilter):
    """The message has one of these labels."""

    def __init__(self, label: Label, *more: Label) -> None:
        super().__init__(label, *more)
        self._labels = (label, *more)
        for name in self._labels:
            check_choice("a label", name, LABELS)

    def _matches(self, seen: Observed) -> bool:
        return seen.advice.reading.label in self._labels


class EmotionFilter(_ObservedFilter):
    """One of these emotions was detected."""

    def __init__(self, emotion: Emotion, *more: Emotion) -> None:
        super().__init__(emotion, *more)
        self._emotions = (emotion, *more)
        for name in self._emotions:
            check_choice("an emotion", name, EMOTIONS)

    def _matches(self, seen: Observed) -> bool:
        return any(emotion in self._emotions for emotion in seen.advice.reading.detected)


class RouteFilter(_ObservedFilter):
    """The advice takes one of these routes, which may be a policy's own."""

    def __init__(self, route: str, *more: str) -> None:
        super().__init__(route, *more)
        self._routes = (route, *more)
        if not all(isinstance(name, str) for name in self._routes):
            raise InputError("give each route as a string of its own")

    def _matches(self, seen: Observed) -> bool:
        return seen.advice.route in self._routes


class HeatFilter(_ObservedFilter):
    """The policy would warn about the message or, given `at_least`, its `heated` is that high."""

    def __init__(self, at_least: float | None = None) -> None:
        super().__init__(at_least)
        self._at_least = at_least
        if at_least is not None:
            check_number("at_least", at_least, 0, 1)

    def _matches(self, seen: Observed) -> bool:
        return seen.warn if self._at_least is None else seen.advice.reading.heated >= self._at_least
