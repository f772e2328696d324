"""Links in a row with no word or stop between them, as in a menu. They are no sentence."""

import re
from html import unescape

from dhyan_server.pipeline.html.scanner import Item, Role

_LINK_TAG = re.compile(r"</?a[\s>]", re.IGNORECASE)
_PROSE = re.compile(r"[\w.?!।]")


def with_menu_apart(inline: list[Item]) -> list[Item]:
    """If the items between two blocks are a menu, its links become blocks."""
    tags = []
    in_link = False
    for index, item in enumerate(inline):
        if item.role in (Role.OPEN, Role.CLOSE) and _LINK_TAG.match(item.html):
            tags.append(index)
            in_link = item.role is Role.OPEN
        elif item.role is Role.TEXT and not in_link and _PROSE.search(unescape(item.html)):
            return inline
    if len(tags) < 4:  # those of two links
        return inline
    apart = inline[:]
    for index in tags:
        apart[index] = inline[index]._replace(role=Role.BLOCK)
    return apart
