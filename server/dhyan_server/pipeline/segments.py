"""Cutting plain text into what the model reads at one time."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from dhyan_model.bundle import Bundle
from dhyan_model.text import (
    Encoded,
    Kind,
    Protected,
    find_protected,
    has_plain_edges,
    make_protected,
    widen_to_graphemes,
)
from dhyan_server.errors import check_limit
from dhyan_server.pipeline.clauses import COMFORTABLE, clause_starts
from dhyan_server.pipeline.extra_spans import with_marker, with_unreadable
from dhyan_server.pipeline.glossary import Glossary
from dhyan_server.pipeline.results import Span
from dhyan_server.pipeline.sentences import sentence_ends

_LINE = re.compile("[^\n\r\v\f\x85\u2028\u2029]+")
_LETTER = re.compile(r"[^\W\d_]")
_START = itemgetter(0)


class Segment(NamedTuple):
    """A sentence, or a piece of a long one. The offsets inside it count from its own start."""

    start: int
    text: str
    protected: Sequence[Protected]
    encoded: Encoded | None = None  # None: there is nothing to translate
    continues: bool = False  # the segment before it is of the same sentence

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Segmenter:
    """Segments are in order, and only white space lies between them.

    `seams` are places, in order, that no number reaches across: where tags stood.
    """

    def __init__(self, bundle: Bundle, glossary: Glossary | None) -> None:
        self._codec = bundle.codec
        self._max_tokens = bundle.description.max_source_tokens
        self._short = min(COMFORTABLE, self._max_tokens)
        self._glossary = glossary

    def split(self, text: str, seams: Sequence[int] = ()) -> Iterator[Segment]:
        for found in _LINE.finditer(text):
            line = self._protect(found.start(), found[0], seams)
            for sentence in _cut(line, sentence_ends(line.text, line.protected)):
                segment = self._encode(sentence)
                if segment.encoded and len(segment.encoded.ids) > self._short:
                    yield from self._shorten(segment, segment.encoded)
                else:
                    yield segment

    def whole(self, text: str, field: str, seams: Sequence[int] = ()) -> Segment | None:
        """The text as one segment; None if it is blank."""
        for sentence in _cut(self._protect(0, text, seams), ()):
            segment = self._encode(sentence)
            if segment.encoded:
                self._check_length(segment.encoded, field)
            return segment
        return None

    def forced(self, text: str, field: str) -> tuple[Segment, Encoded]:
        """The text as one segment that the model reads, even if it is blank or only a number."""
        segment = self.whole(text, field) or Segment(0, "", ())
        encoded = segment.encoded or self._codec.encode_source(segment.text, segment.protected)
        self._check_length(encoded, field)
        return segment._replace(encoded=encoded), encoded

    def _check_length(self, encoded: Encoded, field: str) -> None:
        advice = " for a sentence that is not split"
        check_limit(field, len(encoded.ids), "tokens", self._max_tokens, advice)

    def _protect(self, start: int, text: str, seams: Sequence[int]) -> Segment:
        protected = find_protected(text, self._codec.settings)
        if seams:
            protected = [piece for span in protected for piece in _part(text, span, seams, start)]
        if self._glossary:
            protected = self._glossary.protect(text, protected)
        return Segment(start, text, protected)

    def _encode(self, segment: Segment) -> Segment:
        start, text, protected, _, continues = segment
        if not _has_words(text, protected):
            return segment
        if not continues:
            protected = with_marker(text, protected)
        encoded = self._codec.encode_source(text, protected)
        if len(more := with_unreadable(text, protected, encoded)) > len(protected):
            protected, encoded = more, self._codec.encode_source(text, more)
        readable = len(encoded.ids) > len(protected) + 1 and _has_words(text, protected)
        return Segment(start, text, protected, encoded if readable else None, continues)

    def _shorten(self, sentence: Segment, encoded: Encoded) -> Iterator[Segment]:
        cuts = clause_starts(sentence.text, encoded, self._max_tokens)
        for index, piece in enumerate(_cut(sentence._replace(encoded=None), cuts)):
            segment = self._encode(piece._replace(continues=index > 0))
            too_long = segment.encoded and len(segment.encoded.ids) > self._max_tokens
            # Only a monstrous word is still too long. It is copied, and the result says so.
            yield segment._replace(encoded=None) if too_long else segment


def _cut(whole: Segment, cuts: Iterable[int]) -> Iterator[Segment]:
    """The pieces between cuts, without the white space at their ends."""
    origin, text, protected, _, _ = whole
    for start, end in _trimmed(text, [0, *cuts, len(text)]):
        if end - start == len(text):
            yield whole
            continue
        first, stop = (bisect_left(protected, place, key=_START) for place in (start, end))
        own = [
            Protected(span.start - start, span.end - start, span.kind, span.text)
            for span in protected[first:stop]
        ]
        yield Segment(origin + start, text[start:end], own)


def _trimmed(text: str, cuts: list[int]) -> list[Span]:
    starts, ends = [], []
    for start, end in pairwise(cuts):
        if kept := text[start:end].lstrip():
            starts.append(end - len(kept))
            ends.append(starts[-1] + len(kept.rstrip()))
    if starts and ends[0] - starts[0] < len(text) and not has_plain_edges(text):
        widen_to_graphemes(text, starts, ends)
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def _has_words(text: str, protected: Sequence[Protected]) -> bool:
    position = 0
    for span in protected:
        if _LETTER.search(text, position, span.start):
            return True
        position = span.end
    return bool(_LETTER.search(text, position))


def _part(text: str, span: Protected, seams: Sequence[int], origin: int) -> list[Protected]:
    """<s>500</s><b>400</b> is two numbers."""
    inside = seams[bisect_right(seams, origin + span.start) : bisect_left(seams, origin + span.end)]
    if span.kind != Kind.NUMBER or not inside:
        return [span]
    cuts = [0, *(seam - origin - span.start for seam in inside), span.end - span.start]
    return [
        make_protected(text, span.start + start, span.start + end, Kind.NUMBER)
        for start, end in _trimmed(text[span.start : span.end], cuts)
    ]
