"""Replays a network's kernels as one launch. A recurrent layer has several for each token, and each is tiny."""

import logging
from collections.abc import Callable

import torch
from torch import Tensor

Forward = Callable[[Tensor, Tensor], Tensor]

_log = logging.getLogger("emoguard")


class Graphed:
    """Records a graph for each shape of input. Not for several threads at once.

    The graphs share their memory, so an answer must be copied before the next call.
    """

    def __init__(self, forward: Forward) -> None:
        self._forward = forward
        self._replays: dict[tuple[torch.Size, torch.Size], Forward] = {}
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._can_record = True

    def __call__(self, text: Tensor, context: Tensor) -> Tensor:
        shapes = text.shape, context.shape
        if shapes not in self._replays and self._can_record:
            try:
                self._replays[shapes] = self._recorded(text.clone(), context.clone())
            except RuntimeError as error:
                self._can_record = False
                _log.warning("a CUDA graph could not be recorded, so kernels are launched one by one: %s", error)
        return self._replays.get(shapes, self._forward)(text, context)

    def _recorded(self, fixed_text: Tensor, fixed_context: Tensor) -> Forward:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            self._forward(fixed_text, fixed_context)  # cuDNN and cuBLAS set themselves up, which cannot be recorded
            # By default, recording would make the GPU work of the host's other threads fail.
            with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
                answer = self._forward(fixed_text, fixed_context)

        def replay(text: Tensor, context: Tensor) -> Tensor:
            fixed_text.copy_(text)
            fixed_context.copy_(context)
            graph.replay()
            return answer

        return replay
