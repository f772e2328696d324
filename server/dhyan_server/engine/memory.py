"""The encoded sources of a batch."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from dhyan_model.text import PAD
from dhyan_server.engine.runtime import Ids, Runtime, Tensor

PADDING = -1  # the tables' last row, which no sentence owns and the decoder gives no weight


class Memory:
    """Tables with a row for each source token. A sentence borrows rows, so that nothing moves
    when others come and go, and the paths of a beam share one copy.
    """

    def __init__(self, runtime: Runtime, capacity: int) -> None:
        self.keys: Tensor = None
        self.values: Tensor = None
        self._runtime = runtime
        self._capacity = capacity
        self._free = list(range(capacity))  # a stack: the rows freed last are still in the cache

    def add(self, sources: Sequence[tuple[int, ...]]) -> tuple[list[list[int]], Tensor]:
        """Encodes the sources. Returns the rows of each, and their first decoder states."""
        rows = []
        for source in sources:
            rows.append(self._free[-len(source) :])
            del self._free[-len(source) :]
        keys, values, states = self._runtime.encode(_by_time(sources, PAD))
        if self.keys is None:
            self.keys = self._runtime.zeros(self._capacity + 1, like=keys)
            self.values = self._runtime.zeros(self._capacity + 1, like=values)
        places = _by_time(rows, PADDING).ravel()
        self.keys = self._runtime.put(self.keys, places, keys)
        self.values = self._runtime.put(self.values, places, values)
        return rows, states

    def release(self, rows: list[int]) -> None:
        self._free += rows


def _by_time(sequences: Sequence[Sequence[int]], padding: int) -> Ids:
    return np.array(list(zip_longest(*sequences, fillvalue=padding)))
