"""What the engine takes, and what it gives back."""

from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dhyan_model.bundle import Description


class Job(NamedTuple):
    """One sentence, and how to search for its translation."""

    source: tuple[int, ...]  # closes with END
    beam_size: int = 1
    num_hypotheses: int = 1  # at most the beam
    length_penalty: float = 1.0
    prefix: tuple[int, ...] = ()  # every hypothesis opens with these target ids
    forced: bool = False  # the prefix is the whole target, and closes with END
    after_prefix: frozenset[int] | None = None  # the ids that may follow the prefix; None: all

    def fits(self, description: Description) -> bool:
        targets = (*self.prefix, *(self.after_prefix or ()))
        return (
            0 < len(self.source) <= description.max_source_tokens
            and max(self.source) < description.shape.source_vocabulary
            and max(targets, default=0) < description.shape.target_vocabulary
            and 0 < self.num_hypotheses <= self.beam_size
        )


class Finish(Enum):
    END = "end"
    LENGTH = "length"
    REPETITION = "repetition"
    FORCED = "forced"


class Hypothesis(NamedTuple):
    ids: tuple[int, ...]  # the prefix included; closes with END unless it was cut
    log_probs: tuple[float, ...]  # one for each id
    attention: NDArray[np.float32]  # [ids, source]; the cache shares it, so do not write to it
    score: float
    finish: Finish


Result = tuple[Hypothesis, ...]  # best first
