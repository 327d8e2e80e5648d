"""Scores a message. What to do about the score is the policy's business."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from emoguard.models.errors import InputError
from emoguard.models.labels import EMOTION_COLUMNS, EMOTIONS, HEATED_COLUMN, LABEL_COLUMNS, LABELS, Emotion, Label
from emoguard.models.loading import open_reader
from emoguard.models.runtime import Device
from emoguard.models.turns import Context, Message, make_message, message_from_row
from emoguard.threads import default_threads, for_each
from emoguard.validation import check_number

_CHUNK_CHARACTERS = 600_000  # how much of a long list is tokenised at a time
_PART_CHARACTERS = 8000  # the least that is worth a thread
_PARTS_FOR_EACH_THREAD = 2  # more would balance better, but make smaller batches
_ROW_CHARACTERS = 60  # what a row weighs beyond its text


@dataclass(frozen=True, slots=True)
class Reading:
    """What the model saw in one message."""

    label: Label
    scores: dict[Label, float]  # they add up to 1, and `label` has the highest
    emotions: dict[Emotion, float]  # independent probabilities
    detected: tuple[Emotion, ...]  # the emotions above their thresholds
    heated: float  # the probability that the message would sting
    readable: bool  # False where the model abstains: another language, or nothing to read

    @classmethod
    def unread(cls) -> "Reading":
        scores = {label: float(label == "others") for label in LABELS}
        return cls("others", scores, dict.fromkeys(EMOTIONS, 0.0), (), 0.0, readable=False)

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values, to four decimal places."""
        return {
            "label": self.label,
            "scores": {name: round(score, 4) for name, score in self.scores.items()},
            "emotions": {name: round(score, 4) for name, score in self.emotions.items()},
            "detected": list(self.detected),
            "heated": round(self.heated, 4),
            "readable": self.readable,
        }


class Scorer:
    """Loads a model once, and scores messages from any number of threads."""

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        device: Device = "auto",
        *,
        threads: int | None = None,
        half: bool = False,
    ) -> None:
        """`threads` share a long list: by default one for each core, up to four. `half` is float16, on a GPU."""
        self._threads = default_threads() if threads is None else threads
        check_number("threads", self._threads, 1, 256, whole=True)
        self._reader = open_reader(model, device, half=half)
        self.device, self.thresholds, self.model_info = self._reader.device, self._reader.thresholds, self._reader.info

    def score(self, text: str, context: Context | None = None, speaker: str | int | None = None) -> Reading:
        """Read `text` in the light of the last two turns of `context`, which is oldest first."""
        return self.read(make_message(text, context, speaker))

    def score_many(self, rows: Iterable[str | Mapping[str, Any]]) -> list[Reading]:
        """Score strings, or mappings with `text` and optionally `context` and `speaker`, in order."""
        if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
            raise InputError(f"score_many takes a list of messages, not {type(rows).__name__}")
        return self.read_many(_checked(at, row) for at, row in enumerate(rows))

    async def ascore(self, text: str, context: Context | None = None, speaker: str | int | None = None) -> Reading:
        return await asyncio.to_thread(self.score, text, context, speaker)

    async def ascore_many(self, rows: Iterable[str | Mapping[str, Any]]) -> list[Reading]:
        return await asyncio.to_thread(self.score_many, rows)

    def read(self, message: Message) -> Reading:
        """`score`, for a message that is already checked."""
        return self._reading(self._reader.read([message])[0])

    def read_many(self, messages: Iterable[Message]) -> list[Reading]:
        """`score_many`, for messages that are already checked."""
        readings: list[Reading] = []
        chunk, size = [], 0
        for message in messages:
            chunk.append(message)
            size += _size(message)
            if size >= _CHUNK_CHARACTERS:
                readings += self._read_chunk(chunk, size)
                chunk, size = [], 0
        return readings + self._read_chunk(chunk, size)

    def _read_chunk(self, chunk: list[Message], size: int) -> list[Reading]:
        count = min(_PARTS_FOR_EACH_THREAD * self._threads, size // _PART_CHARACTERS, len(chunk))
        if self._threads == 1 or count < 2:
            return [self._reading(row) for row in self._reader.read(chunk)]
        found: dict[int, Reading] = {}

        def read(part: list[int]) -> None:
            found.update(zip(part, map(self._reading, self._reader.read([chunk[at] for at in part])), strict=True))

        for_each(read, _parts(chunk, count), self._threads)
        return [found[at] for at in range(len(chunk))]

    def _reading(self, row: list[float] | None) -> Reading:
        if row is None:
            return Reading.unread()
        scores = dict(zip(LABELS, row[LABEL_COLUMNS], strict=True))
        emotions = dict(zip(EMOTIONS, row[EMOTION_COLUMNS], strict=True))
        detected = tuple([name for name, least in self.thresholds.emotions.items() if emotions[name] >= least])
        label = max(scores, key=scores.__getitem__)
        return Reading(label, scores, emotions, detected, row[HEATED_COLUMN], readable=True)


def _size(message: Message) -> int:
    return len(message.text) + _ROW_CHARACTERS


def _parts(chunk: list[Message], count: int) -> list[list[int]]:
    """Indices, in parts of like work. Each holds texts of like length, which fill the network's batches."""
    sizes = np.array([_size(message) for message in chunk])
    order = np.argsort(-sizes)
    ends = sizes[order].cumsum()
    parts = np.split(order, ends.searchsorted(ends[-1] * np.arange(1, count) / count))
    return [part.tolist() for part in parts if len(part)]


def _checked(at: int, row: object) -> Message:
    try:
        return message_from_row(row)
    except InputError as error:
        raise type(error)(f"rows[{at}]: {error}") from None
