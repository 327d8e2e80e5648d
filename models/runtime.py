"""What a runtime is, the CPU one, and the choice between it and the GPU."""

import ctypes
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Literal, Protocol, get_args

import onnxruntime

from emoguard.models.batching import Ids, Input, batches, in_batches, stack
from emoguard.models.errors import DeviceError
from emoguard.models.folder import ModelFolder
from emoguard.models.labels import Floats

Device = Literal["auto", "cpu", "cuda"]

BATCH_ROWS = 32


class Runtime(Protocol):
    device: str

    def run(self, inputs: Sequence[Input]) -> Floats:
        """A row of probabilities for each input, of which there is at least one. Safe to call from any thread."""


class OnnxRuntime:
    device = "cpu"

    def __init__(self, model: ModelFolder, output: str = "probabilities") -> None:
        """The other `output` is "features": what the last layers see of a message."""
        options = onnxruntime.SessionOptions()
        # The network is too small to gain from a pool of threads, and without one a session survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for every shape of input that it has seen
        options.enable_cpu_mem_arena = False  # threads would swap its buffers between their cores' caches
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model.graph, options, providers=["CPUExecutionProvider"])
        self._tables, self._outputs = model.tables, [output]

    def run(self, inputs: Sequence[Input]) -> Floats:
        if len(inputs) == 1:
            return self._run(*stack(inputs))
        by_context = sorted(range(len(inputs)), key=lambda at: len(inputs[at][1]))  # so that few are padded
        return in_batches(self._run, inputs, batches(inputs, BATCH_ROWS, by_context))

    def _run(self, text: Ids, context: Ids) -> Floats:
        found: Floats = self._session.run(self._outputs, {**self._tables, "text": text, "context": context})[0]
        return found


def choose_device(device: Device) -> Literal["cpu", "cuda"]:
    if device not in get_args(Device):
        raise DeviceError(f"device must be one of {', '.join(get_args(Device))}, not {device!r}")
    if device == "cpu":
        return "cpu"
    obstacle = _gpu_obstacle()
    if obstacle and device == "cuda":
        raise DeviceError(f"device 'cuda' needs an NVIDIA GPU and the 'gpu' extra, but {obstacle}; use 'cpu'")
    return "cpu" if obstacle else "cuda"


def open_runtime(model: ModelFolder, device: Device, *, half: bool = False) -> Runtime:
    if choose_device(device) == "cpu":
        return OnnxRuntime(model)
    from emoguard.models.torch_runtime import TorchRuntime

    return TorchRuntime(model, "cuda", half=half)


def _gpu_obstacle() -> str | None:
    """Why no GPU can be used. The driver is asked first, so that a machine without one never imports torch."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no GPU driver was found"
    if find_spec("torch") is None:
        return "torch is not installed"
    if driver.cuInit(0) != 0:
        return "the driver found no GPU"
    import torch

    return None if torch.cuda.is_available() else "this build of torch cannot use the GPU"
