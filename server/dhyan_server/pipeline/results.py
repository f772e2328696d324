"""What the pipeline gives back. The proto says what each field means."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

END_TEXT = "</s>"

Span = tuple[int, int]  # half-open
Link = tuple[int, int, int, int, float]  # source start and end, target start and end, weight
Matrix = NDArray[np.float32]  # [target, source], C-contiguous; the cache may share it


class FinishReason(StrEnum):
    END = auto()
    LENGTH = auto()
    REPETITION = auto()
    COPIED = auto()
    FORCED = auto()


class Tokens(NamedTuple):
    """Parallel lists, since an object for each token would cost more than decoding it."""

    texts: Sequence[str] = ()
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()


class Hypothesis(NamedTuple):
    text: str
    score: float
    finish_reason: FinishReason
    tokens: Tokens = Tokens()
    log_probs: Sequence[float] = ()  # one for each of `tokens`
    attention: Matrix | None = None
    links: Sequence[Link] = ()


class Sentence(NamedTuple):
    source_span: Span
    target_span: Span
    source_tokens: Tokens
    hypotheses: Sequence[Hypothesis]


class Part(NamedTuple):
    """A step of a translation: the gap, then the sentence's best hypothesis."""

    text_index: int
    gap: str
    sentence: Sentence | None
    end_of_text: bool
