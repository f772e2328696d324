"""Output ids to text, with every protected span in it exactly once."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from dhyan_model.bundle import Bundle
from dhyan_model.text import (
    PLACEHOLDER_IDS,
    SPACE,
    Encoded,
    Kind,
    Protected,
    widen_to_graphemes,
)
from dhyan_server import engine
from dhyan_server.pipeline import english
from dhyan_server.pipeline.draft import BLANK, Draft
from dhyan_server.pipeline.placeholders import columns_of, match_rows
from dhyan_server.pipeline.segments import Segment


class _Piece(NamedTuple):
    spaced: bool
    text: str
    span: int | None = None  # the protected span that it writes
    has_row: bool = True


class Writer:
    def __init__(self, bundle: Bundle) -> None:
        self._english = bundle.description.target_language.partition("-")[0] == "en"
        self._stops = str.maketrans("।॥", "..") if bundle.codec.settings.romanise else {}
        # Special ids, and placeholders that stand for nothing, write nothing.
        self._pieces = [_Piece(False, "")] * PLACEHOLDER_IDS.stop + [
            _Piece(piece.startswith(SPACE), piece.removeprefix(SPACE))
            for piece in bundle.codec.target.pieces[PLACEHOLDER_IDS.stop :]
        ]

    def write(
        self, segment: Segment, source: Encoded, output: engine.Hypothesis, head: Draft
    ) -> Draft:
        """`head` has the first tokens as the caller wrote them, and they stay as they are."""
        if output.finish is engine.Finish.FORCED:
            return head
        pieces = [self._pieces[token] for token in output.ids[len(head.starts) :]]
        if segment.protected:
            _restore(pieces, segment, source, output, head)
            self._mend_joints(pieces, segment.protected, head)
        draft = _join(pieces, head)
        if segment.protected:
            draft = _note_spans(draft, pieces, head)
        if segment.continues and self._english and not (pieces and pieces[0].span is not None):
            draft = draft._replace(text=english.continue_sentence(draft.text))
        if not draft.text.isascii():
            widen_to_graphemes(draft.text, draft.starts, draft.ends)
        return draft

    def copy(self, segment: Segment) -> list[tuple[int, int, str]]:
        """What changes in a segment with nothing to translate: start, end and new text."""
        text = segment.text
        changes = [
            (start, end, new) for start, end, _, new in segment.protected if new != text[start:end]
        ]
        if segment.protected and segment.protected[-1].end < len(text):
            changes.append((len(text) - 1, len(text), text[-1].translate(self._stops)))
        return changes

    def _mend_joints(
        self, pieces: list[_Piece], protected: Sequence[Protected], head: Draft
    ) -> None:
        """Keeps spans from running into their neighbours, which would alter them."""
        last_span = next((i for i, (_, end) in head.placed.items() if end == len(head.text)), None)
        last_text = head.text
        for index, (spaced, text, span, has_row) in enumerate(pieces):
            if not text:
                continue
            if span is not None and last_span is not None:
                spaced = protected[last_span].end != protected[span].start
            elif span is not None:
                spaced |= last_text[-1:].isalnum() or last_text.endswith(tuple(".,;:?!"))
            elif last_span is not None and not spaced and text[0].isalnum():
                is_number = protected[last_span].kind <= Kind.ONE and last_text[-1].isdigit()
                spaced = not is_number
                if is_number and self._english:
                    text = english.mend_ordinal(last_text, text)
            pieces[index] = _Piece(spaced, text, span, has_row)
            last_text, last_span = text, span


def _restore(
    pieces: list[_Piece], segment: Segment, source: Encoded, output: engine.Hypothesis, head: Draft
) -> None:
    first_row = len(head.starts)
    spans = match_rows(source, output, first_row, head.placed)
    for row, span in spans.items():
        spaced = output.ids[row] % 2 == 0
        pieces[row - first_row] = _Piece(spaced, segment.protected[span].text, span)
    if len(spans) + len(head.placed) == len(segment.protected):
        return
    lost = [
        (_place_for(pieces, column, segment.protected[span].kind, output, first_row), span)
        for span, column in enumerate(columns_of(source))
        if span not in head.placed and span not in spans.values()
    ]
    # After a prefix, the first piece may be the rest of a word that the caller has begun.
    earliest = int(head is not BLANK and bool(pieces and pieces[0].text))
    for place, span in sorted(lost, reverse=True):
        piece = _Piece(True, segment.protected[span].text, span, has_row=False)
        pieces.insert(max(place, earliest), piece)


def _place_for(
    pieces: list[_Piece], column: int, kind: Kind, output: engine.Hypothesis, first_row: int
) -> int:
    """Where a span goes that the model lost: before the word that looked at it most."""
    end = max((i + 1 for i, piece in enumerate(pieces) if piece.text), default=0)
    if not end or (kind == Kind.EMOJI and column == output.attention.shape[1] - 2):
        return end
    while end and pieces[end - 1].span is None and pieces[end - 1].text in ".?!।":
        end -= 1
    places = [*(index for index in range(end) if pieces[index].spaced), end]
    if kind == Kind.EMOJI and column == 0:
        return places[0]
    brightest = int(output.attention[first_row:, column].argmax())
    return places[max(0, bisect_right(places, brightest) - 1)]


def _join(pieces: list[_Piece], head: Draft) -> Draft:
    """A space is written only once something follows it."""
    text, starts, ends = head.text, head.starts[:], head.ends[:]
    owed = False
    for spaced, piece, _, _ in pieces:
        if spaced and text and not text[-1].isspace():
            owed = True
        starts.append(len(text) + owed)
        if piece:
            text += " " + piece if owed else piece
            owed = False
        ends.append(len(text) + owed)
    if owed:
        starts, ends = ([min(place, len(text)) for place in side] for side in (starts, ends))
    return Draft(text, starts, ends, head.placed)


def _note_spans(draft: Draft, pieces: list[_Piece], head: Draft) -> Draft:
    """Records where the spans stand, and takes the lost ones out of the tokens."""
    placed = dict(head.placed)
    for row, piece in reversed(list(enumerate(pieces, len(head.starts)))):
        if piece.span is not None:
            placed[piece.span] = draft.starts[row], draft.ends[row]
            if not piece.has_row:
                del draft.starts[row], draft.ends[row]
    return Draft(draft.text, draft.starts, draft.ends, placed)
