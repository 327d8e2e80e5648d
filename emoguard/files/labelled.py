"""The labels that a user gave to a row."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from emoguard.files.columns import Row, plain_name
from emoguard.models.errors import InputError
from emoguard.models.labels import EMOTIONS, LABELS, Emotion, Label

_LABEL_NAMES: dict[str, Label] = {
    **dict.fromkeys(("happy", "happiness", "joy"), "happy"),
    **dict.fromkeys(("sad", "sadness"), "sad"),
    **dict.fromkeys(("angry", "anger"), "angry"),
    **dict.fromkeys(("others", "other", "neutral"), "others"),
}
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "no", "n"), False),
}
_PROBABILITY = re.compile(r"0[.,]\d+")  # as `emoguard score` writes it: the model's guess is no label


class Labelled(NamedTuple):
    row: Row
    label: Label
    heated: bool | None  # None is unknown
    emotions: Mapping[Emotion, bool]  # those that are known


def labelled(row: Row) -> Labelled | None:
    """None where the label is left blank. No error quotes a cell: in a shifted row, it could be the message."""
    name = plain_name(str(row.fields.get("label", "")))
    if not name:
        return None
    if name not in _LABEL_NAMES:
        raise InputError(f"the label must be one of {', '.join(LABELS)}")
    return Labelled(
        row, _LABEL_NAMES[name], _flag("heated", row.fields.get("heated")), _emotions(row.fields.get("emotions"))
    )


def _flag(name: str, value: object) -> bool | None:
    if value is None or not (text := str(value).strip().lower()):
        return None
    if text not in _FLAGS and not _PROBABILITY.fullmatch(text):
        raise InputError(f"{name} must be yes or no, true or false, or 1 or 0")
    return _FLAGS.get(text)


def _emotions(value: object) -> dict[Emotion, bool]:
    """A mapping of flags, or the names of all those that are present."""
    if not isinstance(value, Mapping):
        present = re.findall(r"\w+", str(value or "").lower())
        value = dict.fromkeys(EMOTIONS, False) | dict.fromkeys(present, True) if present else {}
    if not value.keys() <= set(EMOTIONS):
        raise InputError(f"emotions must be among {', '.join(EMOTIONS)}")
    return {name: flag for name in EMOTIONS if (flag := _flag(name, value.get(name))) is not None}
