"""The graphs on the CPU, where tensors are numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dhyan_model.bundle import Bundle
from dhyan_model.bundle.graphs import CPU, Precision, graph_name, onnxruntime, open_session
from dhyan_model.errors import ModelError
from dhyan_server.engine.room import CPU_ROOM

Ids = NDArray[np.int64]
Tensor = Any  # rows of floats, wherever the runtime keeps them; only the runtime looks inside


class Runtime:
    """Has no state of its own, so all decoding threads share one."""

    provider = CPU
    room = CPU_ROOM

    def __init__(self, bundle: Bundle, precision: Precision) -> None:
        self._encoder = self._open(bundle, graph_name("encoder", precision))
        self._decoder = self._open(bundle, graph_name("decoder", precision))

    def encode(self, source: Ids) -> list[Tensor]:
        """Ids [S, B] give keys [S × B, ·], values [S × B, ·] and first states [B, ·]."""
        return self._run(self._encoder, {"source": source}, ["keys", "values", "states"])

    def decode(self, feed: dict[str, Tensor], outputs: list[str]) -> list[Tensor]:
        """`next_states` stays with the runtime. All other outputs are numpy arrays."""
        return self._run(self._decoder, feed, outputs)

    def zeros(self, rows: int, like: Tensor) -> Tensor:
        return np.zeros((rows, like.shape[1]), np.float32)

    def put(self, table: Tensor, rows: Ids, new: Tensor) -> Tensor:
        """The table, with `new` in those rows."""
        table[rows] = new
        return table

    def append(self, table: Tensor, new: Tensor) -> Tensor:
        return np.concatenate([table, new])

    def _open(self, bundle: Bundle, name: str) -> onnxruntime.InferenceSession:
        try:
            return open_session(bundle, name)
        except ModelError:
            raise
        except Exception as error:  # onnxruntime's errors have no other common base
            raise ModelError(f"cannot load {bundle.path / name}: {one_line(error)}") from error

    def _run(
        self, session: onnxruntime.InferenceSession, feed: dict[str, Tensor], outputs: list[str]
    ) -> list[Tensor]:
        results: list[Tensor] = session.run(outputs, feed)
        return results


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())
