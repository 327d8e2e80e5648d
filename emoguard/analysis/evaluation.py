"""How a model does on labelled rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from emoguard.analysis.metrics import Detection, Estimate, confusion, detection, mean_f1, share
from emoguard.analysis.progress import read_all
from emoguard.files.labelled import Labelled
from emoguard.guard import Guard
from emoguard.models.errors import InputError
from emoguard.models.labels import LABELS, Label
from emoguard.models.thresholds import least_threshold
from emoguard.scorer import Reading


class Mistake(NamedTuple):
    example: Labelled
    reading: Reading

    @property
    def answer(self) -> str:
        reading = self.reading
        return f"{reading.label} {reading.scores[reading.label]:.0%}" if reading.readable else "not read"


class Evaluation:
    def __init__(self, guard: Guard, examples: Sequence[Labelled], readings: Sequence[Reading] | None = None) -> None:
        """`readings` are those of the guard's scorer, where they are already known."""
        self.examples = examples
        self.readings = readings or read_all(guard.scorer, [example.row for example in examples])
        labels, answers = [example.label for example in examples], [reading.label for reading in self.readings]
        self.gold, found = np.array(labels), np.array(answers)
        self.right = self.gold == found
        self.confusion = confusion(labels, answers)
        self.mean_f1 = mean_f1(self.confusion)
        self.classes: dict[Label, Detection] = {name: detection(self.gold == name, found == name) for name in LABELS}
        self.unread = sum(not reading.readable for reading in self.readings)

        warned = np.array([guard.warns(reading) for reading in self.readings])
        calm = self.gold != "angry"
        self.false_warnings = share(int(warned[calm].sum()), int(calm.sum()))
        self.angry_warned = share(int(warned[~calm].sum()), int((~calm).sum()))
        # A blank beside an angry label is unknown, but only anger can be heated.
        known = calm | np.array([example.heated is not None for example in examples])
        heated = np.array([bool(example.heated) for example in examples])
        self.warnings = detection(heated[known], warned[known]) if heated.any() else None

    def worst_mistakes(self, count: int) -> list[Mistake]:
        """Those where the model gave the true label the least chance. Rows that it did not read come last."""
        wrong = [Mistake(self.examples[at], self.readings[at]) for at in np.flatnonzero(~self.right).tolist()]
        return sorted(wrong, key=lambda m: (not m.reading.readable, m.reading.scores[m.example.label]))[:count]

    def threshold_for(self, rate: float) -> float:
        """The lowest `heated` threshold that at most `rate` of the rows that are not angry reach."""
        calm = [reading for reading, label in zip(self.readings, self.gold, strict=True) if label != "angry"]
        if not calm:
            raise InputError("a threshold needs rows that are not labelled angry, and the file has none")
        return least_threshold([reading.heated for reading in calm], rate)

    def to_dict(self) -> dict[str, Any]:
        """The figures as JSON values. They hold no text."""
        return {
            "rows": len(self.examples),
            "unread": self.unread,
            "mean_f1": _plain(self.mean_f1),
            "classes": {name: _plain(found) for name, found in self.classes.items()},
            "confusion": {
                name: dict(zip(LABELS, self.confusion[at].tolist(), strict=True)) for at, name in enumerate(LABELS)
            },
            "false_warnings": _plain(self.false_warnings),
            "angry_warned": _plain(self.angry_warned),
            "warnings": _plain(self.warnings),
        }

    def score_table(self) -> list[list[str]]:
        found: dict[str, Detection | None] = {
            **{str(name): d for name, d in self.classes.items()},
            "heated": self.warnings,
        }
        rows = [[name, *map(percent, (d.precision, d.recall, d.f1)), f"{d.rows:,}"] for name, d in found.items() if d]
        return [["", "precision", "recall", "F1", "rows"], *rows]

    def summary(self) -> dict[str, str]:
        return {
            "mean F1 of the emotions": percent(self.mean_f1),
            "false warnings, of rows not angry": percent(self.false_warnings),
            "warnings, of angry rows": percent(self.angry_warned),
            "rows not read (empty, or not English)": f"{self.unread:,}",
        }


def percent(estimate: Estimate | None) -> str:
    return "-" if estimate is None else f"{estimate.value:.1%} ({100 * estimate.low:.1f}-{100 * estimate.high:.1f})"


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate | Detection):
        return {name: _plain(part) for name, part in value._asdict().items()}
    return value and round(value, 4)
