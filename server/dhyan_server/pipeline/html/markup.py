"""One sentence's inline markup, and how a translation is dressed in it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from dhyan_server import engine
from dhyan_server.pipeline.draft import Draft
from dhyan_server.pipeline.html.placement import Tag, place_tags
from dhyan_server.pipeline.html.target import Target
from dhyan_server.pipeline.offsets import Places
from dhyan_server.pipeline.segments import Segment

_ESCAPES = {sign: escape(sign) for sign in "&<>"}


class Markup(NamedTuple):
    segment: Segment
    start: int  # of `html`, in the text as sent
    html: str
    places: Places  # of the segment's offsets in `html`
    cells: list[str]  # how each character of the segment is written
    margins: Mapping[int, tuple[int, int]]  # of the cells that are opaque elements
    tags: list[Tag]

    def copy(self, changes: Iterable[tuple[int, int, str]]) -> str:
        cells = self.cells[:]
        for start, end, text in changes:
            if text != self.segment.text[start:end]:
                cells[start:end] = [escape(text, quote=False)] + [""] * (end - start - 1)
        return weave(cells, self.tags)[0]

    def dress(self, draft: Draft, output: engine.Hypothesis) -> tuple[str, Places]:
        """A translation as HTML. Protected spans are written as the source had them."""
        cells = [_ESCAPES.get(char, char) for char in draft.text]
        margins = {}
        for index, (start, end) in draft.placed.items():
            span = self.segment.protected[index]
            if span.text == self.segment.text[span.start : span.end]:
                cells[start:end] = self.cells[span.start : span.end]
                if span.start in self.margins:
                    margins[start] = self.margins[span.start]
        tags = place_tags(self.tags, Target(self.segment, draft, output)) if self.tags else []
        html, places = weave(cells, tags)
        return html, places.inside(margins)


def weave(cells: Sequence[str], tags: Iterable[Tag]) -> tuple[str, Places]:
    """Puts each tag before the cell at its position."""
    before: dict[int, list[str]] = {}
    for position, item in tags:
        before.setdefault(position, []).append(item.html)
    pieces = [*cells, ""]
    for position, written in before.items():
        pieces[position] = "".join(written) + pieces[position]
    ends = list(accumulate(map(len, pieces)))
    starts = [end - len(cell) for end, cell in zip(ends, [*cells, ""], strict=True)]
    return "".join(pieces), Places(starts, [0, *ends[:-1]])
