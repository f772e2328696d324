"""Spans that are protected for where they stand, or for what this one model cannot spell."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from dhyan_model.text import UNKNOWN, Encoded, Kind, Protected, make_protected, split_units

_MARKER = re.compile(r"(?:[-–—*>#]{1,6}|\d{1,3}\.|\(?(?:\d{1,3}|[a-zA-Zक-ङ]|[ivx]{2,4})\))(?= +\S)")
# Capitals that are too few or too harsh to be a word said loudly: OTP and IRCTC, but not PIYO.
_ACRONYM = re.compile(r"[A-Z]{2,3}|[A-Z]*[B-DFGJ-NP-TV-XZ]{3}[A-Z]*")
_CAPITALS = re.compile("[A-Z]{2}")
_SMALL_LETTER = re.compile(r"[^\W\d_A-Z]")


def with_marker(text: str, protected: Sequence[Protected]) -> Sequence[Protected]:
    """The bullet or number of a list passes for an emoji, which stays at the sentence's start."""
    marker = _MARKER.match(text)
    if not marker:
        return protected
    end = marker.end()
    if any(span.start < end < span.end for span in protected):
        return protected
    span = make_protected(text, 0, end, Kind.NUMBER)._replace(kind=Kind.EMOJI)
    return [span, *(span for span in protected if span.start >= end)]


def with_unreadable(
    text: str, protected: Sequence[Protected], encoded: Encoded
) -> Sequence[Protected]:
    """Adds the words with an unknown letter, and the acronyms that are no single piece."""
    has_acronyms = _CAPITALS.search(text) and _SMALL_LETTER.search(text)
    if not has_acronyms and UNKNOWN not in encoded.ids:
        return protected
    spans = []
    for start, end, index in split_units(text, protected):
        ids = encoded.ids[bisect_left(encoded.starts, start) : bisect_left(encoded.starts, end)]
        if index is not None:
            spans.append(protected[index])
        elif UNKNOWN in ids or (has_acronyms and ids[1:] and _ACRONYM.fullmatch(text, start, end)):
            spans.append(make_protected(text, start, end, Kind.TEXT))
    return spans
