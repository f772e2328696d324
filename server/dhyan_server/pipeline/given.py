"""A target that the caller wrote: all of it for Align, or its beginning as a prefix."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from dhyan_model.bundle import Bundle
from dhyan_model.text import (
    END,
    PLACEHOLDER_IDS,
    SPACE,
    Kind,
    Protected,
    find_protected,
    placeholder_ids,
)
from dhyan_server.errors import check_limit
from dhyan_server.pipeline.draft import Draft
from dhyan_server.pipeline.results import Span
from dhyan_server.pipeline.segments import Segment

# What must not stand just before and just after a twin, the strictest first: 5 is not in 25.
_NEIGHBOURS = [(r"\w|\d[.,:]", r"\w|[.,:]\d"), (r"\d|\d[.,:]", r"\d|[.,:]\d")]
_EDGES = [(re.compile(rf"(?:{before})\Z"), re.compile(after)) for before, after in _NEIGHBOURS]
_RUN = re.compile(r"\S+")


class Given(NamedTuple):
    """Ids that the decoder is made to write, and the text that they came from."""

    ids: tuple[int, ...]
    draft: Draft
    next_ids: frozenset[int] | None = None  # what may follow; None: anything


class TargetReader:
    def __init__(self, bundle: Bundle) -> None:
        self._codec = bundle.codec
        self._max_tokens = bundle.description.max_target_tokens

    def whole(self, text: str, source: Segment, field: str) -> Given:
        placed = _find_twins(text, source)
        # A number or emoji that the source lacks gets the next free placeholder.
        strays = [
            span
            for span in find_protected(_without(text, placed), self._codec.settings)
            if span.kind != Kind.TEXT
        ]
        known = [*source.protected, *strays]
        places = placed | {i: span[:2] for i, span in enumerate(strays, len(source.protected))}
        order = sorted(places, key=places.__getitem__)
        placeholders = placeholder_ids(span.kind for span in known)
        ids, starts, ends = self._codec.encode_target(
            text,
            [Protected(*places[i], known[i].kind, known[i].text) for i in order],
            [placeholders[i] for i in order],
        )
        check_limit(field, len(ids), "tokens", self._max_tokens)
        return Given(tuple(ids), Draft(text, starts, ends, placed))

    def prefix(self, text: str, source: Segment, field: str) -> Iterator[Given]:
        """The ways to go on from `text`. Its last word may be whole, or still being typed."""
        as_typed = ids, (_, starts, ends, placed), _ = self._unended(text, source, field)
        yield as_typed._replace(next_ids=self._word_openers if text[-1].isspace() else None)
        if finished := _finish_span(text, source, placed):
            yield self._unended(finished, source, field)
        if text[-1].isspace():
            return
        # The model writes "tomorrow" as one piece, and would not reach it from those of "tomor".
        pieces = self._codec.target.pieces
        last_word = max((i for i, token in enumerate(ids) if SPACE in pieces[token]), default=0)
        for kept in range(last_word, len(ids)):
            if kept > last_word and ids[kept - 1] in PLACEHOLDER_IDS:
                return  # the writer mends what touches a span, and may not mend the prefix
            typed = "".join(pieces[token] for token in ids[kept:])
            if typed.removeprefix(SPACE) == text[starts[kept] :] and (rest := self._longer(typed)):
                head = Draft(text[: starts[kept]], starts[:kept], ends[:kept], placed)
                yield Given(ids[:kept], head, rest)
                return

    def _unended(self, text: str, source: Segment, field: str) -> Given:
        ids, (_, starts, ends, placed), _ = self.whole(text, source, field)
        return Given(ids[:-1], Draft(text, starts[:-1], ends[:-1], placed))

    def _longer(self, typed: str) -> frozenset[int]:
        pieces = enumerate(self._codec.target.pieces[PLACEHOLDER_IDS.stop :], PLACEHOLDER_IDS.stop)
        return frozenset(i for i, piece in pieces if piece.startswith(typed) and piece != typed)

    @cached_property
    def _word_openers(self) -> frozenset[int]:
        pieces = enumerate(self._codec.target.pieces)
        return frozenset({END, *(token for token, piece in pieces if piece.startswith(SPACE))})


def _finish_span(text: str, source: Segment, placed: Container[int]) -> str | None:
    """The model cannot spell a protected span, so "Give 2" has to be made "Give 25" for it."""
    unwritten = [span.text for i, span in enumerate(source.protected) if i not in placed]
    for word in _RUN.finditer(text):
        typed = text[word.start() :]
        for whole in unwritten:
            if whole.startswith(typed) and whole != typed:
                return text[: word.start()] + whole
    return None


def _find_twins(text: str, source: Segment) -> dict[int, Span]:
    """Where the source's protected spans stand in a target. Longer ones choose first."""
    placed: dict[int, Span] = {}
    for index, span in sorted(enumerate(source.protected), key=lambda item: -len(item[1].text)):
        spellings = span.text, source.text[span.start : span.end]
        if place := _find(text, spellings, span.kind):
            placed[index] = place
            text = _without(text, {index: place})
    return placed


def _find(text: str, spellings: Sequence[str], kind: Kind) -> Span | None:
    for before, after in _EDGES if kind <= Kind.ONE else _EDGES[:1]:
        for spelling in spellings:
            start = -1
            while (start := text.find(spelling, start + 1)) >= 0:
                end = start + len(spelling)
                joins_before = spelling[0].isalnum() and before.search(text, start - 2, start)
                if not joins_before and not (spelling[-1].isalnum() and after.match(text, end)):
                    return start, end
    return None


def _without(text: str, placed: dict[int, Span]) -> str:
    for start, end in placed.values():
        text = text[:start] + "\n" * (end - start) + text[end:]
    return text
