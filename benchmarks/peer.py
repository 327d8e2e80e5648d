"""The peer: a transformer classifier in int8 ONNX that reads the last turn only. Its head is untrained, as only
its speed is measured."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer

CACHE = Path(__file__).parents[1] / ".cache" / "peers"
BATCH_ROWS = 32


class Peer:
    def __init__(self, name: str) -> None:
        path = CACHE / f"{name.split('/')[-1]}-int8.onnx"
        if not path.exists():
            _export(name, path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options)
        self._tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
        self._tokenizer.enable_truncation(512)

    def score(self, text: str) -> None:
        self._run([self._tokenizer.encode(text).ids])

    def score_many(self, texts: Sequence[str]) -> None:
        rows = sorted((self._tokenizer.encode(text).ids for text in texts), key=len)
        for at in range(0, len(rows), BATCH_ROWS):
            self._run(rows[at : at + BATCH_ROWS])

    def _run(self, rows: list[list[int]]) -> None:
        width = len(rows[-1])
        ids = np.array([row + [1] * (width - len(row)) for row in rows])
        self._session.run(None, {"ids": ids, "mask": (ids != 1).astype(np.int64)})


def _export(name: str, path: Path) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=28, attn_implementation="eager").eval()
    ids, axes, full = torch.tensor([[0, 9, 9, 2], [0, 9, 2, 1]]), {0: "batch", 1: "length"}, path.with_suffix(".full")
    path.parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        names = {"input_names": ["ids", "mask"], "dynamic_axes": {"ids": axes, "mask": axes}}
        torch.onnx.export(model, (ids, (ids != 1).long()), full, opset_version=17, dynamo=False, **names)
    quantize_dynamic(full, path)
    full.unlink()
