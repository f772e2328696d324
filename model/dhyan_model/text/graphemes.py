"""Keeping spans from cutting through what a reader sees as one character."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

import regex

# \X alone would do, but takes quadratic time over a run of flags.
ONE_GRAPHEME = r"(?:\p{GCB=RI}{1,2}+[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*+|\X)"
GRAPHEME = regex.compile(ONE_GRAPHEME)

_UNUSUAL = re.compile(
    r"[^\x00-\u02ff\u2010-\u2027₹\u0904-\u0939\u0958-\u0961\u0964-\u0970]"
    r"(?<![\u0900-\u0963][\u0900-\u0963])"
)


def has_plain_edges(text: str) -> bool:
    """A quick proof that every word, number and mark of `text` starts and ends with a grapheme.

    It holds for Latin letters, and for Devanagari whose signs all follow a letter.
    """
    return text.isascii() or not _UNUSUAL.search(text)


def widen_to_graphemes(text: str, starts: list[int], ends: list[int]) -> None:
    """Moves ordered, disjoint spans in place. A grapheme that two share goes to the first."""
    edges = [0, *accumulate(map(len, GRAPHEME.findall(text, concurrent=False)))]
    taken = 0
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        starts[index] = max(taken, edges[bisect_right(edges, start) - 1])
        ends[index] = taken = edges[bisect_left(edges, end)] if end > start else starts[index]
