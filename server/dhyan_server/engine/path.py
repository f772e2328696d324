"""A hypothesis in the making."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dhyan_server.engine.job import Finish, Hypothesis


@dataclass(slots=True)
class Path:
    """Points back to the path that it extends, so it can only ever have its own attention."""

    parent: "Path | None"
    ids: tuple[int, ...]
    total: float  # of all their log-probabilities
    log_prob: float  # of the last
    attention: NDArray[np.float32]  # of the whole batch, at the step that chose the last
    row: int  # in that step's outputs

    def score(self, length_penalty: float) -> float:
        divisor: float = len(self.ids) ** length_penalty
        return self.total / divisor

    def without(self, tokens: int) -> "Path":
        return self._lineage()[tokens]

    def hypothesis(self, columns: int, length_penalty: float, finish: Finish) -> Hypothesis:
        steps = self._lineage()[::-1]
        log_probs = tuple([step.log_prob for step in steps])
        attention = np.array([step.attention[step.row, :columns] for step in steps])
        return Hypothesis(self.ids, log_probs, attention, self.score(length_penalty), finish)

    def _lineage(self) -> list["Path"]:
        """From this path back to that of its first token."""
        lineage, path = [], self
        while path.parent:
            lineage.append(path)
            path = path.parent
        return lineage
