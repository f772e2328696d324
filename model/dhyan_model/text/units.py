"""Words, marks and protected spans: what subwords are cut from, and never cross."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from dhyan_model.text.graphemes import ONE_GRAPHEME
from dhyan_model.text.protect import Protected

_LETTERS = r"(?:(?=\p{L})\X)++"
_UNIT = regex.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*+|(?:(?=\d)\X)++|(?=\S){ONE_GRAPHEME}")


class Unit(NamedTuple):
    start: int
    end: int
    protected: int | None  # an index into the protected spans


def split_units(text: str, protected: Sequence[Protected]) -> list[Unit]:
    units: list[Unit] = []
    position = 0
    for index, span in enumerate(protected):
        units += _units(text, position, span.start)
        units.append(Unit(span.start, span.end, index))
        position = span.end
    return units + _units(text, position, len(text))


def _units(text: str, start: int, end: int) -> list[Unit]:
    matches = _UNIT.finditer(text, start, end, concurrent=False)
    return [Unit(match.start(), match.end(), None) for match in matches]
