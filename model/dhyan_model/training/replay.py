"""CUDA graphs. A recurrent step is thousands of small kernels, and launching them is the cost."""

from collections.abc import Callable

import torch
from torch import Tensor


class Replay:
    """Records `function` once for each input shape, and replays it from then on.

    The function runs twice when a shape is new, so `reset` must undo its side effects.
    """

    def __init__(self, function: Callable[[Tensor], Tensor], reset: Callable[[], None]) -> None:
        self._function = function
        self._reset = reset
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._graphs: dict[torch.Size, tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = {}
        self._pool = torch.cuda.graph_pool_handle()

    def __call__(self, batch: Tensor) -> Tensor:
        """The result is overwritten by the next call."""
        if batch.shape not in self._graphs:
            self._record(batch.clone())
        graph, given, result = self._graphs[batch.shape]
        given.copy_(batch)
        graph.replay()
        return result

    def _record(self, given: Tensor) -> None:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            self._function(given)  # lets cuDNN and cuBLAS set themselves up
            self._reset()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            result = self._function(given)
        self._graphs[given.shape] = graph, given, result
