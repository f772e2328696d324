"""A target as plain text, with the place of each token in it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dhyan_server.pipeline.results import Span


class Piece(NamedTuple):
    spaced: bool  # white space precedes it
    text: str
    span: int | None = None  # the index of the protected span that it writes
    has_row: bool = True  # false for a span that the model lost


class Draft(NamedTuple):
    text: str
    starts: list[int]  # with `ends`, one for each row of the matrix
    ends: list[int]
    placed: Mapping[int, Span]  # where the source's protected spans stand, by their index

    def extended(self, pieces: Sequence[Piece]) -> "Draft":
        """A space is written only once something follows it."""
        text, starts, ends, placed = self.text, self.starts[:], self.ends[:], {**self.placed}
        owed = False
        for spaced, piece, span, has_row in pieces:
            if spaced and text and not text[-1].isspace():
                owed = True
            start = len(text) + owed
            if piece:
                text += " " + piece if owed else piece
                owed = False
            if has_row:
                starts.append(start)
                ends.append(start + len(piece))
            if span is not None:
                placed[span] = start, len(text)
        if owed:
            starts, ends = ([min(place, len(text)) for place in side] for side in (starts, ends))
        return Draft(text, starts, ends, placed)


BLANK = Draft("", [], [], {})
