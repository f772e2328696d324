"""Deciding, by attention, which output token stands for which protected span."""

from collections.abc import Container

from dhyan_model.text import PLACEHOLDER_IDS, Encoded
from dhyan_server import engine


def columns_of(source: Encoded) -> list[int]:
    """The matrix column of each protected span."""
    return [column for column, token in enumerate(source.ids) if token in PLACEHOLDER_IDS]


def match_rows(
    source: Encoded, output: engine.Hypothesis, first_row: int, placed: Container[int]
) -> dict[int, int]:
    """The span that each row writes. No span has two rows, and those `placed` have none.

    There is a choice when spans share a slot, or when the model wrote a placeholder twice.
    """
    rows_by_slot: dict[int, list[int]] = {}
    for row, token in enumerate(output.ids[first_row:], first_row):
        if token in PLACEHOLDER_IDS:
            rows_by_slot.setdefault(token - token % 2, []).append(row)
    candidates = [
        (-output.attention.item(row, column), row, span)
        for span, column in enumerate(columns_of(source))
        if span not in placed
        for row in rows_by_slot.get(source.ids[column], ())
    ]
    spans: dict[int, int] = {}
    for _, row, span in sorted(candidates):
        if row not in spans and span not in spans.values():
            spans[row] = span
    return spans
