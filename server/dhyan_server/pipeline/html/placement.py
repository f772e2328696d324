"""Moving a sentence's inline tags to the target words that attended to their content."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dhyan_model.text import END, Encoded
from dhyan_server import engine
from dhyan_server.pipeline.draft import Draft
from dhyan_server.pipeline.html.scanner import Item, Role
from dhyan_server.pipeline.placeholders import columns_of
from dhyan_server.pipeline.segments import Segment
from dhyan_server.pipeline.words import find_words

# A word is worth taking into an element when more than this share of its attention lies there.
THRESHOLD = 0.45


class Tag(NamedTuple):
    position: int  # in plain text
    item: Item


@dataclass
class _Element:
    """It lacks a tag if it is a leaf, or reaches into another sentence."""

    opening: Tag | None
    closing: Tag | None = None
    children: list["_Element"] = field(default_factory=list)
    words: range = range(0)  # of the target


def place_tags(
    tags: list[Tag], segment: Segment, draft: Draft, output: engine.Hypothesis
) -> list[Tag]:
    """Each tag once, nested as before, and at the edges of whole words."""
    assert segment.encoded
    target = _Target(segment, segment.encoded, draft, output)
    root = _nest(tags)
    root.words = range(len(target.starts))
    placed: list[Tag] = []
    due: list[_Element | Tag] = [root]
    while due:
        if isinstance(element := due.pop(), Tag):
            floor = placed[-1].position if placed else 0
            placed.append(Tag(max(floor, element.position), element.item))
            continue
        target.share_out(element)
        due += reversed([tag for child in element.children for tag in target.edges(child, element)])
    return placed


def _nest(tags: list[Tag]) -> _Element:
    root = _Element(None)
    stack = [root]
    for tag in tags:
        if tag.item.role is not Role.CLOSE:
            stack[-1].children.append(element := _Element(tag))
            if tag.item.role is Role.OPEN:
                stack.append(element)
        elif len(stack) > 1:
            stack.pop().closing = tag
        else:
            root.children = [_Element(None, tag, root.children)]
    return root


class _Target:
    """A translation's words, and where in the source each one looked."""

    def __init__(
        self, segment: Segment, source: Encoded, draft: Draft, output: engine.Hypothesis
    ) -> None:
        self._text, self._source = segment.text, source
        self.starts = _word_starts(draft, output)
        stops = [*self.starts[1:], len(draft.text)]
        self.ends = [
            a + len(draft.text[a:b].rstrip()) for a, b in zip(self.starts, stops, strict=True)
        ]

        weights = np.zeros((len(self.starts), len(source.ids) - 1))
        for row, (start, end) in enumerate(zip(draft.starts, draft.ends, strict=True)):
            if start < end:
                weights[self._word_at(start)] += output.attention[row, :-1]
        columns = columns_of(source)
        for span, (start, _) in draft.placed.items():  # whose origin is certain
            weights[self._word_at(start), columns[span]] += 1000
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        # [c, w]: the share of word w's attention on the columns before c.
        self._before = np.vstack([np.zeros(len(weights)), weights.T.cumsum(axis=0)])
        self._wordy = np.array([draft.text[start : start + 1].isalnum() for start in self.starts])
        wordy = [i for i, a in enumerate(source.starts[:-1]) if segment.text[a : a + 1].isalnum()]
        self._sentence = (wordy[0], wordy[-1]) if wordy else (0, 0)

    def share_out(self, parent: _Element) -> None:
        """Gives the children disjoint runs of the parent's words, and sorts them to match."""
        within = parent.words
        shares = [(child, self._shares(child)) for child in parent.children]
        free = set(within)
        for child, share in sorted(shares, key=lambda pair: (_is_whole(pair[0]), -max(pair[1]))):
            gains = [share[word] - THRESHOLD if word in free else -np.inf for word in within]
            if (
                self._columns(child)
                and self._columns(child) == self._columns(parent)
                and len(free) == len(within)
            ):
                child.words = within
            elif not child.opening:
                child.words = within[: _best_length(gains)]
            elif not _is_whole(child):
                child.words = within[len(gains) - _best_length(gains[::-1]) :]
            elif self._columns(child) and free:
                child.words = within[_best_run(gains)]
            else:
                child.words = self._spot(child, parent)
            free.difference_update(child.words)
        owners = {word: child.words.start for child in parent.children for word in child.words}
        for child in parent.children:
            if not child.words:  # it may not stand inside a sibling
                place = owners.get(child.words.start, child.words.start)
                child.words = range(place, place)
        parent.children.sort(key=lambda child: (child.words.start, child.words.stop))

    def edges(self, element: _Element, parent: _Element) -> list[_Element | Tag]:
        """The element between its tags, which now have their places in the target."""
        first, stop = element.words.start, element.words.stop
        if element.words:
            start, end = self.starts[first], self.ends[stop - 1]
        elif first < parent.words.stop:
            start = end = self.starts[first]
        else:  # the floor in `place_tags` keeps it inside a parent that has no words
            start = end = self.ends[first - 1] if parent.words else 0
        opening = [Tag(start, element.opening.item)] if element.opening else []
        closing = [Tag(end, element.closing.item)] if element.closing else []
        return [*opening, element, *closing]

    def _word_at(self, position: int) -> int:
        return max(0, bisect_right(self.starts, position) - 1)

    def _columns(self, element: _Element) -> range:
        """The source tokens that overlap an element's content."""
        start = element.opening.position if element.opening else 0
        end = element.closing.position if element.closing else len(self._text)
        if start == end or (element.opening and element.opening.item.role is Role.LEAF):
            return range(0)
        _, starts, ends = self._source
        count = len(starts) - 1
        return range(bisect_right(ends, start, hi=count), bisect_left(starts, end, hi=count))

    def _shares(self, element: _Element) -> list[float]:
        columns = self._columns(element)
        shares = self._before[max(columns.start, columns.stop)] - self._before[columns.start]
        if all(column in columns for column in self._sentence):
            shares[self._wordy] = 1
        return shares.tolist()  # type: ignore[no-any-return]

    def _spot(self, element: _Element, parent: _Element) -> range:
        """For an element without words: before the translation of the word that followed it."""
        assert element.opening
        within, columns = parent.words, self._columns(parent)
        following = bisect_right(self._source.ends, element.opening.position)
        if not within or following <= columns.start:
            return within[:0]
        if following >= columns.stop:
            return within[len(within) :]
        shares = self._before[following + 1] - self._before[following]
        place = within.start + int(shares[within.start : within.stop].argmax())
        return range(place, place)


def _word_starts(draft: Draft, output: engine.Hypothesis) -> list[int]:
    """A protected span is a word too where it has no token, or touches another."""
    words = find_words(draft.text, draft.starts, draft.ends, output.ids[-1] == END)
    span_ends = {end for _, end in draft.placed.values()}
    starts = {start for start in words.starts if start < len(draft.text)} | {
        start
        for start, _ in draft.placed.values()
        if start in span_ends or start not in draft.starts
    }
    return sorted(starts) or [0]


def _is_whole(element: _Element) -> bool:
    opening = element.opening
    return bool(opening and (element.closing or opening.item.role is Role.LEAF))


def _best_length(gains: list[float]) -> int:
    """How many of the first gains have the largest sum."""
    sums = [0.0, *accumulate(gains)]
    return sums.index(max(sums))


def _best_run(gains: list[float]) -> slice:
    """The run with the largest sum, of one gain at least (Kadane's algorithm)."""
    best, best_sum = slice(0, 0), -np.inf
    start, total = 0, 0.0
    for index, gain in enumerate(gains):
        if total <= 0:
            start, total = index, 0.0
        total += gain
        if total > best_sum:
            best, best_sum = slice(start, index + 1), total
    return best
