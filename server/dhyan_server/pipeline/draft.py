"""A target as plain text, with the place of each token in it."""

from collections.abc import Mapping
from typing import NamedTuple

from dhyan_server.pipeline.results import Span


class Draft(NamedTuple):
    text: str
    starts: list[int]  # with `ends`, one for each row of the matrix
    ends: list[int]
    placed: Mapping[int, Span]  # where the source's protected spans stand, by their index


BLANK = Draft("", [], [], {})
