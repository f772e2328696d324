"""From code points in a plain sentence to the offsets that the caller gets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from dhyan_server.pipeline.options import OffsetUnit
from dhyan_server.pipeline.results import END_TEXT, Tokens

Spans = tuple[Sequence[int], Sequence[int]]  # starts and ends

# The code points from which a character takes one more unit.
_STEPS = {
    OffsetUnit.UTF8: np.array([0, 0x80, 0x800, 0x10000]),
    OffsetUnit.UTF16: np.array([0, 0x10000]),
}


def width(text: str, unit: OffsetUnit) -> int:
    if unit is OffsetUnit.CODE_POINTS or text.isascii():
        return len(text)
    return len(text.encode()) if unit is OffsetUnit.UTF8 else len(text.encode("utf-16-le")) // 2


class Places(NamedTuple):
    """Where a span stands in markup, by the plain offsets at which it starts and ends."""

    starts: list[int]
    ends: list[int]

    def inside(self, margins: Mapping[int, tuple[int, int]]) -> Self:
        """Narrows, in place, the characters that stand for an element to what its tags enclose."""
        for offset, (before, after) in margins.items():
            self.starts[offset] += before
            self.ends[offset + 1] -= after
        return self


class Frame(NamedTuple):
    """One side of a sentence, as the caller sees it."""

    text: str
    origin: int  # where `text` begins, in `unit`
    unit: OffsetUnit
    places: Places | None  # None: `text` is the plain sentence

    def spans(self, starts: Sequence[int], ends: Sequence[int]) -> Spans:
        return self._in_unit(*self._in_text(starts, ends))

    def tokens(self, starts: Sequence[int], ends: Sequence[int], ended: bool) -> Tokens:
        starts, ends = self._in_text(starts, ends)
        text = self.text
        texts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        if ended:
            texts[-1] = END_TEXT
        return Tokens(texts, *self._in_unit(starts, ends))

    def _in_text(self, starts: Sequence[int], ends: Sequence[int]) -> Spans:
        if not self.places:
            return starts, ends
        opening, closing = self.places
        return [opening[start] for start in starts], [
            closing[end] if start < end else opening[start]
            for start, end in zip(starts, ends, strict=True)
        ]

    def _in_unit(self, starts: Sequence[int], ends: Sequence[int]) -> Spans:
        text, origin, unit, _ = self
        if unit is OffsetUnit.CODE_POINTS or width(text, unit) == len(text):
            if not origin:
                return starts, ends
            return [origin + start for start in starts], [origin + end for end in ends]
        code_points = np.frombuffer(text.encode("utf-32-le"), "<u4")
        widths = _STEPS[unit].searchsorted(code_points, side="right")
        offsets = [origin, *(origin + widths.cumsum()).tolist()]
        return [offsets[start] for start in starts], [offsets[end] for end in ends]
