"""The graphs behind I/O binding, so that the large tensors never leave their device."""

import numpy as np

from dhyan_model.bundle import Bundle
from dhyan_model.bundle.graphs import JOIN, Precision, onnxruntime
from dhyan_server.engine.runtime import Ids, Runtime, Tensor

_RESIDENT = {"keys", "values", "states", "next_states", "joined"}


class BoundRuntime(Runtime):
    """Works on any device. On the CPU it is slower than `Runtime`, and gives the same results."""

    device = "cpu"

    def __init__(self, bundle: Bundle, precision: Precision) -> None:
        super().__init__(bundle, precision)
        self._joiner = self._open(bundle, JOIN)

    def zeros(self, rows: int, like: Tensor) -> Tensor:
        zeros = np.zeros((rows, like.shape()[1]), np.float32)
        return onnxruntime.OrtValue.ortvalue_from_numpy(zeros, self.device)

    def put(self, table: Tensor, rows: Ids, new: Tensor) -> Tensor:
        picked = np.arange(table.shape()[0])
        picked[rows] = len(picked) + np.arange(len(rows))
        return self._join(table, new, picked)

    def append(self, table: Tensor, new: Tensor) -> Tensor:
        return self._join(table, new, np.arange(table.shape()[0] + new.shape()[0]))

    def _join(self, old: Tensor, new: Tensor, rows: Ids) -> Tensor:
        return self._run(self._joiner, {"old": old, "new": new, "rows": rows}, ["joined"])[0]

    def _run(
        self, session: onnxruntime.InferenceSession, feed: dict[str, Tensor], outputs: list[str]
    ) -> list[Tensor]:
        binding = session.io_binding()
        for name, value in feed.items():
            if isinstance(value, np.ndarray):
                binding.bind_cpu_input(name, value)
            else:
                binding.bind_ortvalue_input(name, value)
        for name in outputs:
            binding.bind_output(name, self.device if name in _RESIDENT else "cpu")
        binding.synchronize_inputs()
        session.run_with_iobinding(binding)
        binding.synchronize_outputs()
        return [
            # A copy, since a view would live only as long as its OrtValue.
            value if name in _RESIDENT else value.numpy().copy()
            for name, value in zip(outputs, binding.get_outputs(), strict=True)
        ]
