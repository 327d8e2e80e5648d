"""Opens whichever kind of model a name stands for."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from emoguard.models.errors import needs_extra
from emoguard.models.folder import DEFAULT_MODEL, MANIFEST, read_folder
from emoguard.models.reader import Reader
from emoguard.models.runtime import Device, choose_device, open_runtime
from emoguard.models.thresholds import Thresholds
from emoguard.models.turns import Message

ModelName = str | os.PathLike[str] | None

HUB = "hf:"


class AnyReader(Protocol):
    device: str
    thresholds: Thresholds
    info: Mapping[str, Any]

    def read(self, messages: Sequence[Message]) -> list[list[float] | None]:
        """A row of probabilities for each message, or None where it is empty or not English."""


def is_transformer(model: ModelName) -> bool:
    if model is None:
        return False
    return str(model).startswith(HUB) or (Path(model, "config.json").exists() and not Path(model, MANIFEST).exists())


def folder_of(model: ModelName) -> Path:
    return DEFAULT_MODEL if model is None else Path(model)


def open_reader(model: ModelName, device: Device, *, half: bool = False) -> AnyReader:
    if not is_transformer(model):
        folder = read_folder(folder_of(model))
        return Reader(folder, open_runtime(folder, device, half=half))
    with needs_extra("transformers"):
        from emoguard.models.transformer.reader import TransformerReader

    return TransformerReader(str(model).removeprefix(HUB), choose_device(device), half=half)
