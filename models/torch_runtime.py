"""The network in torch, for a GPU."""

import threading

from emoguard.models.errors import needs_extra
from emoguard.models.folder import TABLES, ModelFolder
from emoguard.models.labels import Floats
from emoguard.models.network import network_of
from emoguard.models.runtime import Ids

with needs_extra("gpu"):
    import torch

_LOCK = threading.Lock()  # cuDNN's flags belong to the whole process


class TorchRuntime:
    batch_rows = 2048

    def __init__(self, model: ModelFolder, device: str) -> None:
        self.device = device
        self._network = network_of(model).to(device).eval()
        self._tables = [torch.from_numpy(model.tables[name]).to(device) for name in TABLES]

    def run(self, text: Ids, context: Ids) -> Floats:
        ids = [torch.from_numpy(array).to(self.device) for array in (text, context)]
        # TF32 rounds by the shape of a batch, so a score would depend on its neighbours.
        with _LOCK, torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            found: Floats = self._network(*self._tables, *ids)[0].cpu().numpy()
        return found
