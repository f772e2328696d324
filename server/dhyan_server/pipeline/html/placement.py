"""Moving a sentence's inline tags to the target words that attended to their content."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from dhyan_server.pipeline.html.scanner import Item, Role
from dhyan_server.pipeline.html.target import Target

# A word is worth taking into an element when more than this share of its attention lies there.
THRESHOLD = 0.45


class Tag(NamedTuple):
    position: int  # in plain text
    item: Item


class _Reach(IntEnum):
    """An element that reaches into another sentence has one tag here, and stays at that edge."""

    BACK = 0
    NONE = 1
    ON = 2


@dataclass
class _Element:
    opening: Tag | None
    closing: Tag | None
    reach: _Reach
    children: list["_Element"] = field(default_factory=list)
    columns: range = range(0)  # its content in the source
    words: range = range(0)  # its content in the target


def place_tags(tags: list[Tag], target: Target) -> list[Tag]:
    """Each tag once, nested as before, and at the edges of whole words."""
    root = _nest(tags)
    root.columns = target.columns(0, len(target.source_text))
    root.words = range(len(target.starts))
    placed: list[Tag] = []
    due: list[_Element | Tag] = [root]
    while due:
        if isinstance(next_up := due.pop(), Tag):
            floor = placed[-1].position if placed else 0
            placed.append(Tag(max(floor, next_up.position), next_up.item))
        elif next_up.children:
            _share_out(next_up, target)
            for child in reversed(next_up.children):
                due += reversed(_between_tags(child, next_up, target))
    return placed


def _nest(tags: list[Tag]) -> _Element:
    root = _Element(None, None, _Reach.NONE)
    stack = [root]
    for tag in tags:
        if tag.item.role is Role.LEAF:
            stack[-1].children.append(_Element(tag, None, _Reach.NONE))
        elif tag.item.role is Role.OPEN:
            stack[-1].children.append(element := _Element(tag, None, _Reach.ON))
            stack.append(element)
        elif len(stack) > 1:
            element = stack.pop()
            element.closing, element.reach = tag, _Reach.NONE
        else:
            root.children = [_Element(None, tag, _Reach.BACK, root.children)]
    return root


def _share_out(parent: _Element, target: Target) -> None:
    """Gives the children disjoint runs of the parent's words, and sorts them to match."""
    for child in parent.children:
        start = child.opening.position if child.opening else 0
        end = len(target.source_text) if child.reach is _Reach.ON else start
        child.columns = target.columns(start, child.closing.position if child.closing else end)
    claims = [
        (child, target.shares(child.columns))
        for child in parent.children
        if child.columns or child.reach is not _Reach.NONE
    ]
    claims.sort(key=lambda claim: (claim[0].reach is _Reach.NONE, -max(claim[1])))
    owners: dict[int, _Element] = {}
    for child, shares in claims:
        gains = [-math.inf if word in owners else shares[word] - THRESHOLD for word in parent.words]
        if child.columns and child.columns == parent.columns and not owners:
            child.words = parent.words
        else:
            child.words = parent.words[_best_run(gains, child.reach)]
        owners |= dict.fromkeys(child.words, child)
    last = parent.children[-1]
    limit = last.words.start if last.reach is _Reach.ON else parent.words.stop
    for child in parent.children:
        if not child.words and child.reach is _Reach.NONE:
            place = min(_place_for_empty(child, parent, target), limit)
            place = owners[place].words.start if place in owners else place
            child.words = range(place, place)
    parent.children.sort(key=lambda child: (child.reach, child.words.start, child.words.stop))


def _best_run(gains: list[float], reach: _Reach) -> slice:
    """The run with the largest sum. Unless it is tied to an edge, it takes one word at least."""
    if reach is not _Reach.NONE:
        sums = [0.0, *accumulate(gains if reach is _Reach.BACK else reversed(gains))]
        length = sums.index(max(sums))
        return slice(length) if reach is _Reach.BACK else slice(len(gains) - length, None)
    best, best_sum = slice(0), -math.inf
    start, total = 0, 0.0
    for index, gain in enumerate(gains):  # Kadane's algorithm
        if total <= 0:
            start, total = index, 0.0
        total += gain
        if total > best_sum:
            best, best_sum = slice(start, index + 1), total
    return best


def _place_for_empty(element: _Element, parent: _Element, target: Target) -> int:
    """Before the translation of the word that followed it."""
    following = element.columns.start
    if not parent.words or following <= parent.columns.start:
        return parent.words.start
    if following >= parent.columns.stop:
        return parent.words.stop
    return max(parent.words, key=target.shares(range(following, following + 1)).__getitem__)


def _between_tags(element: _Element, parent: _Element, target: Target) -> list[_Element | Tag]:
    """The element, with its tags at their places in the target."""
    opening, closing, words = element.opening, element.closing, element.words
    if words:
        start, end = target.starts[words.start], target.ends[words.stop - 1]
    elif words.start < parent.words.stop:
        start = end = target.starts[words.start]
        if opening and not element.children and _stands_apart(opening, closing, target):
            last = closing or opening
            spaced = Tag(start, last.item._replace(html=last.item.html + " "))
            opening, closing = (opening, spaced) if closing else (spaced, None)
    else:  # the floor in `place_tags` keeps it inside a parent that has no words
        start = end = target.ends[words.start - 1] if parent.words else 0
    return [
        *([Tag(start, opening.item)] if opening else []),
        element,
        *([Tag(end, closing.item)] if closing else []),
    ]


def _stands_apart(opening: Tag, closing: Tag | None, target: Target) -> bool:
    """An image or icon with a space on each side, of which the translation has kept only one."""
    position = opening.position
    empty = closing.position == position if closing else opening.item.role is Role.LEAF
    return empty and position > 0 and target.source_text[position - 1 : position + 1] == "  "
