"""The inline content between two blocks, as the plain text that a reader sees."""

import re
from array import array
from html import escape, unescape
from itertools import chain, groupby

from dhyan_server.pipeline.html.markup import Markup, weave
from dhyan_server.pipeline.html.menus import with_menu_apart
from dhyan_server.pipeline.html.placement import Tag
from dhyan_server.pipeline.html.scanner import Item, Role, scan
from dhyan_server.pipeline.offsets import Places
from dhyan_server.pipeline.segments import Segment

OBJECT = "\ufffc"  # stands for an opaque element, and is always protected

_SPECIAL = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});?|[&<>]")
_LINE_BREAKS = str.maketrans("\n\r\f", "   ")


def read_html(html: str, field: str, max_depth: int) -> list["Passage"]:
    runs = groupby(scan(html, field, max_depth), lambda item: item.role is Role.BLOCK)
    groups: list[tuple[list[Item], list[str]]] = [([], [])]
    for item in chain.from_iterable(with_menu_apart(list(run)) for _, run in runs):
        inline, blocks = groups[-1]
        if item.role is Role.BLOCK or (blocks and item.html.isspace()):
            blocks.append(item.html)
        elif blocks:
            groups.append(([item], []))
        else:
            inline.append(item)
    return [Passage(inline, "".join(blocks)) for inline, blocks in groups]


class Passage:
    """Hands out its markup from left to right, so that each tag is used exactly once."""

    def __init__(self, items: list[Item], block_markup: str) -> None:
        self._block_markup = block_markup  # what follows the passage
        self._tags: list[Tag] = []
        # For each character of the text: how it is written, and where it stands in the HTML.
        self._cells: list[str] = []
        self._starts, self._ends = array("i"), array("i")
        self._margins: dict[int, tuple[int, int]] = {}
        self._taken_cells = self._taken_tags = 0
        self.text = "".join([self._add(item) for item in items]).translate(_LINE_BREAKS)
        self.seams = [tag.position for tag in self._tags]

    def take(self, segment: Segment, html: str) -> tuple[str, Markup]:
        """The gap before the next segment, and the markup that belongs to the segment."""
        first, last = segment.start, segment.end
        first_tag, last_tag = self._tags_of(first, last)
        gap = self._take_gap(first, first_tag)
        self._taken_cells, self._taken_tags = last, last_tag

        own = self._tags[first_tag:last_tag]
        margins = {i - first: self._margins[i] for i in range(first, last) if i in self._margins}
        start = min([self._starts[first], *(tag.item.start for tag in own[:1])])
        end = max([self._ends[last - 1], *(tag.item.end for tag in own[-1:])])
        starts = [place - start for place in self._starts[first:last]] + [end - start]
        ends = [0] + [place - start for place in self._ends[first:last]]
        return gap, Markup(
            segment,
            start,
            html[start:end],
            Places(starts, ends).inside(margins),
            self._cells[first:last],
            margins,
            _rebased(own, first, last),
        )

    def take_rest(self) -> str:
        return self._take_gap(len(self._cells), len(self._tags)) + self._block_markup

    def _take_gap(self, stop: int, stop_tag: int) -> str:
        tags = _rebased(self._tags[self._taken_tags : stop_tag], self._taken_cells, stop)
        return weave(self._cells[self._taken_cells : stop], tags)[0]

    def _tags_of(self, start: int, end: int) -> tuple[int, int]:
        """The tags inside a segment, and those around it that open or close on its words."""
        tags = self._tags
        first = self._taken_tags
        while first < len(tags) and tags[first].position < start:
            first += 1
        last = first
        while first > self._taken_tags and tags[first - 1].item.role is Role.OPEN:
            first -= 1
        while last < len(tags) and tags[last].position < end:
            last += 1
        blank_to = end
        while last < len(tags) and not self.text[blank_to : tags[last].position].strip():
            blank_to, (role, *_) = tags[last]
            if role is Role.OPEN or (role is Role.LEAF and blank_to > end):
                break
            last += 1
        return first, last

    def _add(self, item: Item) -> str:
        """Returns the plain text that the item adds."""
        if item.role is Role.OPAQUE:
            self._margins[len(self._cells)] = item.margins
            return self._add_whole(OBJECT, item.html, item.start, item.end)
        if item.role is not Role.TEXT:
            self._tags.append(Tag(len(self._cells), item))
            return ""
        plain, position = [], 0
        for found in _SPECIAL.finditer(item.html):
            text, start, end = unescape(found[0]), *found.span()
            if text == found[0]:  # a bare sign, or only the look of an entity
                text, end = text[0], start + 1
            written = (
                found[0] if found[0].endswith(";") and end > start + 1 else escape(text, False)
            )
            plain.append(self._add_each(item.html[position:start], item.start + position))
            plain.append(self._add_whole(text, written, item.start + start, item.start + end))
            position = end
        return "".join(plain) + self._add_each(item.html[position:], item.start + position)

    def _add_each(self, text: str, start: int) -> str:
        self._cells += text
        self._starts.extend(range(start, start + len(text)))
        self._ends.extend(range(start + 1, start + len(text) + 1))
        return text

    def _add_whole(self, text: str, written: str, start: int, end: int) -> str:
        """What is indivisible in the HTML goes to its first character."""
        for index in range(len(text)):
            self._cells.append("" if index else written)
            self._starts.append(end if index else start)
            self._ends.append(end)
        return text


def _rebased(tags: list[Tag], start: int, end: int) -> list[Tag]:
    return [Tag(min(max(position, start), end) - start, item) for position, item in tags]
