"""The network in torch, for a GPU."""

import threading
from collections.abc import Sequence

import numpy as np

from emoguard.models.batching import Ids, Input, in_batches
from emoguard.models.errors import needs_extra
from emoguard.models.folder import TABLES, ModelFolder
from emoguard.models.gathering import Gatherer
from emoguard.models.labels import Floats
from emoguard.models.network import network_of
from emoguard.models.tokenizer import CONTEXT_TOKENS, PAD, START, WINDOW_TOKENS
from emoguard.models.turns import CONTEXT_TURNS

with needs_extra("gpu"):
    import torch

    from emoguard.models.cuda_graphs import Graphed

# A batch is padded up to one of a few shapes, since each shape has a CUDA graph of its own.
ROWS = (1, 8, 64, 512)
TEXT_LENGTHS = (12, 24, 40, WINDOW_TOKENS + 1)
CONTEXT_LENGTHS = (1, CONTEXT_TURNS * (CONTEXT_TOKENS + 1))

_LOCK = threading.Lock()  # cuDNN's flags belong to the whole process, which can record one graph at a time


class TorchRuntime:
    def __init__(self, model: ModelFolder, device: str, *, half: bool = False) -> None:
        """With `half`, the recurrent layers run in float16. The last layers, whose rounding would show most, do not."""
        self.device, dtype = device, torch.float16 if half else torch.float32
        self._network = network_of(model).to(device).eval()
        for layer in self._network.encoders():
            layer.to(dtype)
        self._tables = [torch.from_numpy(model.tables[name]).to(device, dtype) for name in TABLES]
        self._probabilities = Graphed(self._forward) if device == "cuda" else self._forward
        self._gathered = Gatherer(self._run_all)

    def run(self, inputs: Sequence[Input]) -> Floats:
        return self._gathered(inputs)

    def _run_all(self, inputs: Sequence[Input]) -> Floats:
        order = sorted(range(len(inputs)), key=lambda at: len(inputs[at][0]))
        return in_batches(self._run, inputs, (order[at : at + ROWS[-1]] for at in range(0, len(order), ROWS[-1])))

    def _run(self, text: Ids, context: Ids) -> Floats:
        arrays = _grown(text, TEXT_LENGTHS), _grown(context, CONTEXT_LENGTHS)
        # TF32 rounds by the shape of a batch, so a score would depend on its neighbours.
        with _LOCK, torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            found = self._probabilities(*(torch.from_numpy(array).to(self.device) for array in arrays))
            return found[: text.shape[1]].cpu().numpy()

    def _forward(self, text: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        semantic, sentiment = self._tables
        return self._network.answers(self._network.features(semantic, sentiment, text, context, ragged=True).float())


def _grown(ids: Ids, lengths: Sequence[int]) -> Ids:
    """Padded to the next of `lengths`, and to the next of `ROWS` with rows that hold an empty text."""
    length, rows = ids.shape
    grown = np.full((min(n for n in lengths if n >= length), min(n for n in ROWS if n >= rows)), PAD, np.int64)
    grown[0] = START
    grown[:length, :rows] = ids
    return grown
