"""One sentence's matrix with labels that are safe to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from dhyan_client.printable import one_line

END = "</s>"
_ELLIPSIS = "…"
_LONGEST_LABEL = 20


class _Token(Protocol):
    @property
    def text(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Grid:
    source: tuple[str, ...]
    target: tuple[str, ...]
    weights: NDArray[np.float32]  # [target, source]

    @classmethod
    def of(
        cls, source: Sequence[_Token], target: Sequence[_Token], weights: NDArray[np.float32]
    ) -> Self:
        return cls(tuple(map(_label, source)), tuple(map(_label, target)), weights)


def _label(token: _Token) -> str:
    """A token is empty when it lies within a grapheme that the one before it has taken."""
    text = one_line(token.text) or _ELLIPSIS
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + _ELLIPSIS
