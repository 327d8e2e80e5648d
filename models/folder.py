"""The format of a model folder."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from emoguard.models.errors import InputError, ModelError
from emoguard.models.labels import EMOTIONS, Floats
from emoguard.models.thresholds import Thresholds
from emoguard.models.tokenizer import Tokenizer

FORMAT = 2
DEFAULT_MODEL = Path(__file__).parent / "default"
MANIFEST, TOKENIZER, WEIGHTS, GRAPH = "model.json", "tokenizer.json", "weights.safetensors", "network.onnx"
TABLES = ("semantic", "sentiment")


@dataclass(frozen=True)
class ModelFolder:
    manifest: Mapping[str, Any]
    thresholds: Thresholds
    tokenizer: Tokenizer
    tables: dict[str, Floats]  # the token vectors, which both runtimes share
    weights: dict[str, Floats]  # the rest of the network, for torch
    graph: bytes  # the same, for ONNX Runtime


def read_folder(path: Path) -> ModelFolder:
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] == 1:
            manifest |= {"format": 2, "sizes": {**manifest["sizes"], "attention": False}}
        if manifest["format"] != FORMAT:
            raise ModelError(
                f"the model in {path} has format {manifest['format']!r}, and this release reads up to format {FORMAT}: "
                "upgrade emoguard"
            )
        files = {name: (path / name).read_bytes() for name in (TOKENIZER, WEIGHTS, GRAPH)}
        for name, content in files.items():
            if _checksum(content) != manifest["sha256"][name]:
                raise ModelError(f"the model in {path} is damaged: {name} does not match its checksum")
        stored = manifest["thresholds"]
        emotions = {emotion: float(stored["emotions"][emotion]) for emotion in EMOTIONS}
        thresholds = Thresholds(float(stored["heated"]), float(stored["very_heated"]), emotions)
    except OSError as error:
        raise ModelError(f"{path} is not a whole model folder: {error.strerror}: {error.filename}") from None
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"the model in {path} is damaged: {MANIFEST} is not valid ({error!r})") from None
    weights = safetensors.numpy.load(files[WEIGHTS])
    tables = {name: weights.pop(f"{name}.codes") * weights.pop(f"{name}.scales") for name in TABLES}
    return ModelFolder(manifest, thresholds, Tokenizer(**json.loads(files[TOKENIZER])), tables, weights, files[GRAPH])


def check_destination(path: Path) -> None:
    """A model may go into a new or empty folder, or take the place of another."""
    if path.resolve() == DEFAULT_MODEL.resolve():
        raise InputError(f"{path} is the model that ships with emoguard; name another folder")
    if path.is_file() or (
        path.exists() and {file.name for file in path.iterdir()} - {MANIFEST, TOKENIZER, WEIGHTS, GRAPH}
    ):
        raise InputError(f"{path} holds something other than a model; name a new folder")


def write_folder(path: Path, model: ModelFolder) -> None:
    """Token vectors are stored as bytes, with a scale for each token."""
    check_destination(path)
    arrays: dict[str, Any] = dict(model.weights)
    for name, table in model.tables.items():
        scales = np.abs(table).max(axis=1, keepdims=True).clip(1e-8) / 127
        arrays |= {f"{name}.codes": (table / scales).round().astype(np.int8), f"{name}.scales": scales}
    vocabulary = {"tokens": model.tokenizer.tokens, "english": model.tokenizer.english}
    files = {
        TOKENIZER: json.dumps(vocabulary, separators=(",", ":")).encode(),
        WEIGHTS: safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()}),
        GRAPH: model.graph,
    }
    manifest = {
        "format": FORMAT,
        **model.manifest,
        "thresholds": vars(model.thresholds),
        "sha256": {name: _checksum(content) for name, content in files.items()},
    }
    _put_in_place(path.resolve(), files | {MANIFEST: json.dumps(manifest, indent=2).encode() + b"\n"})


def _put_in_place(path: Path, files: Mapping[str, bytes]) -> None:
    """An older model is not touched until the new one is whole, and is put back if the swap is interrupted."""
    new, old = (path.with_name(f"{path.name}.{age}-{uuid.uuid4().hex[:8]}") for age in ("new", "old"))
    try:
        new.mkdir(parents=True)
        for name, content in files.items():
            (new / name).write_bytes(content)
        if path.exists():
            path.rename(old)
        new.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
