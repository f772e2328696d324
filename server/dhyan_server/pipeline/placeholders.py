"""Turning placeholders back into protected spans, each exactly once, whatever the model wrote."""

from bisect import bisect_right

from dhyan_model.text import PLACEHOLDER_IDS, Encoded, Kind
from dhyan_server import engine
from dhyan_server.pipeline.draft import BLANK, Draft, Piece
from dhyan_server.pipeline.segments import Segment


def columns_of(source: Encoded) -> list[int]:
    """The matrix column of each protected span."""
    return [column for column, token in enumerate(source.ids) if token in PLACEHOLDER_IDS]


def restore(
    pieces: list[Piece], segment: Segment, source: Encoded, output: engine.Hypothesis, head: Draft
) -> None:
    """Fills in and adds to `pieces`, which are those of the output's rows after `head`."""
    protected, first_row = segment.protected, len(head.starts)
    columns = {span: c for span, c in enumerate(columns_of(source)) if span not in head.placed}
    has_bullet = protected[0].start == 0 and protected[0].kind == Kind.EMOJI
    for row, span in _match_rows(columns, source, output, first_row).items():
        if not (has_bullet and span == 0 and row > first_row):  # a moved bullet counts as lost
            pieces[row - first_row] = Piece(output.ids[row] % 2 == 0, protected[span].text, span)
            del columns[span]
    if not columns:
        return
    # Nothing goes before a bullet, or before the rest of a word that a prefix has begun.
    fixed = bool(pieces and pieces[0].text) and (
        head is not BLANK or (has_bullet and pieces[0].span == 0)
    )
    lost = [
        (max(fixed, _place_for(pieces, column, protected[span].kind, output, first_row)), span)
        for span, column in columns.items()
    ]
    for place, span in sorted(lost, reverse=True):
        pieces.insert(place, Piece(True, protected[span].text, span, has_row=False))


def _match_rows(
    columns: dict[int, int], source: Encoded, output: engine.Hypothesis, first_row: int
) -> dict[int, int]:
    """The span that each row writes. Attention decides where a slot is shared or written twice."""
    rows_by_slot: dict[int, list[int]] = {}
    for row, token in enumerate(output.ids[first_row:], first_row):
        if token in PLACEHOLDER_IDS:
            rows_by_slot.setdefault(token - token % 2, []).append(row)
    candidates = [
        (-output.attention.item(row, column), row, span)
        for span, column in columns.items()
        for row in rows_by_slot.get(source.ids[column], ())
    ]
    spans: dict[int, int] = {}
    for _, row, span in sorted(candidates):
        if row not in spans and span not in spans.values():
            spans[row] = span
    return spans


def _place_for(
    pieces: list[Piece], column: int, kind: Kind, output: engine.Hypothesis, first_row: int
) -> int:
    """Where a span goes that the model lost: before the word that looked at it most."""
    end = max((index + 1 for index, piece in enumerate(pieces) if piece.text), default=0)
    if not end or (kind == Kind.EMOJI and column == 0):
        return 0
    if kind == Kind.EMOJI and column == output.attention.shape[1] - 2:
        return end
    while end and pieces[end - 1].span is None and pieces[end - 1].text in ".?!।":
        end -= 1
    places = [*(index for index in range(end) if pieces[index].spaced), end]
    brightest = int(output.attention[first_row:, column].argmax())
    return places[max(0, bisect_right(places, brightest) - 1)]
