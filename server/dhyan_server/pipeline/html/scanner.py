"""Markup as a flat list of items, with exact offsets and with every element closed.

The parsers at hand give no offsets (lxml), or take quadratic time on some Python releases
(html.parser). This follows the standard's tokeniser, and the tests compare it with the latter.
"""

import re
from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from dhyan_server.errors import check_limit
from dhyan_server.pipeline.html.elements import BLOCKS, ENDED_BY, NOT_TRANSLATED, RAW_TEXT, VOID

# Whatever opens like markup matches, if need be to the end of the text. So nothing is read twice.
_MARKUP = re.compile(
    r"""(?: <!-- (?: -?(?=>) | .*? (?: --!?(?=>) | \Z ) )
          | <[!?] [^>]*+
          | <(?P<slash>/)? (?P<name> [a-zA-Z][^\s/>]*+ )
            (?P<attributes> (?: [^>=]++ | = \s*+ (?: "[^"]*+"? | '[^']*+'? | [^\s>]*+ ) )*+ )
        ) (?P<whole>>)?""",
    re.VERBOSE | re.DOTALL,
)
_OPENER = re.compile(r"<(?=[a-zA-Z/!?]|\Z)")  # in text, where it could swallow a tag that we add
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?""")
_RAW_TEXT_ENDS = {name: re.compile(rf"</{name}(?=[\s/>])[^<>]*+>|\Z", re.I) for name in RAW_TEXT}


class Role(Enum):
    TEXT = auto()
    OPEN = auto()  # of an inline element
    CLOSE = auto()
    LEAF = auto()  # inline, with no text: an image or a comment
    OPAQUE = auto()  # a whole inline element that is not translated
    BLOCK = auto()  # whatever stays between sentences as it is


class Item(NamedTuple):
    role: Role
    start: int
    end: int
    html: str  # differs from the slice only where the markup was mended
    margins: tuple[int, int] = (0, 0)  # of an opaque element: the lengths of its own two tags


class _Element(NamedTuple):
    name: str
    first_item: int
    role: Role  # of its start tag
    translated: bool


def scan(html: str, field: str, max_depth: int) -> list[Item]:
    """A missing end tag is added, and one that ends nothing is left out, as a browser does."""
    tree = _Tree()
    position = 0
    while (found := _MARKUP.search(html, position)) and found["whole"]:
        tree.add_text(position, html[position : found.start()])
        position = found.end()
        name = (found["name"] or "").lower()
        if found["slash"] and name not in VOID:
            tree.close(name, found.start(), found[0])
        elif not name or name in VOID or _closes_itself(found["attributes"]):
            tree.add(Role.BLOCK if name in BLOCKS else Role.LEAF, found.start(), found[0])
        else:
            tree.open(name, found.start(), found[0], _translate_attribute(found["attributes"]))
            check_limit(field, len(tree.open_elements), "levels of HTML nesting", max_depth)
            if name in RAW_TEXT and (end := _RAW_TEXT_ENDS[name].search(html, position)):
                tree.add(Role.BLOCK, position, html[position : end.start()])
                position = end.start()
    tree.add_text(position, html[position:])
    while tree.open_elements:
        tree.close_innermost(len(html), "")
    return tree.items


class _Tree:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.open_elements: list[_Element] = []
        self._open_names: Counter[str] = Counter()
        self._translated = True

    def add(self, role: Role, start: int, html: str) -> None:
        role = role if self._translated else Role.BLOCK
        self.items.append(Item(role, start, start + len(html), html))

    def add_text(self, start: int, html: str) -> None:
        if html and self._translated:
            self.add(Role.TEXT, start, html)
        elif html:
            self.items.append(Item(Role.BLOCK, start, start + len(html), _OPENER.sub("&lt;", html)))

    def open(self, name: str, start: int, html: str, translated: bool | None) -> None:
        while self.open_elements and self.open_elements[-1].name in ENDED_BY.get(name, ()):
            self.close_innermost(start, "")
        if translated is None:
            translated = self._translated and name not in NOT_TRANSLATED
        if name in BLOCKS or not self._translated:
            role = Role.BLOCK
        else:
            role = Role.OPEN if translated else Role.OPAQUE
        self.open_elements.append(_Element(name, len(self.items), role, translated))
        self._open_names[name] += 1
        self.add(role, start, html)
        self._translated = translated

    def close(self, name: str, start: int, html: str) -> None:
        if self._open_names[name]:
            while self.open_elements[-1].name != name:
                self.close_innermost(start, "")
            self.close_innermost(start, html)
        elif name in BLOCKS:
            self.items.append(Item(Role.BLOCK, start, start + len(html), ""))

    def close_innermost(self, start: int, written: str) -> None:
        name, first_item, role, _ = self.open_elements.pop()
        self._open_names[name] -= 1
        self._translated = not self.open_elements or self.open_elements[-1].translated
        html = written or ("" if name in ENDED_BY else f"</{name}>")
        end = start + len(written)
        self.items.append(Item(Role.CLOSE if role is Role.OPEN else role, start, end, html))
        if role is Role.OPAQUE:
            opening, *inside, _ = items = self.items[first_item:]
            whole = "".join(item.html for item in items)
            role = role if inside else Role.LEAF
            margins = len(opening.html), len(written)
            self.items[first_item:] = [Item(role, opening.start, end, whole, margins)]


def _closes_itself(attributes: str) -> bool:
    """The slash of <a href=/shop/> is part of the value."""
    return attributes.endswith("/") and (len(attributes) == 1 or attributes[-2] in "\"' \t\r\n")


def _translate_attribute(attributes: str) -> bool | None:
    """None where the element does not say."""
    attributes = attributes.lower()
    if "translate" not in attributes:
        return None
    values = {name: value.strip("\"'") for name, value in _ATTRIBUTE.findall(attributes)}
    if values.get("translate") == "no" or "notranslate" in values.get("class", "").split():
        return False
    return True if values.get("translate") in ("yes", "") else None
