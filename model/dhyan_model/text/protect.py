"""Spans that must come out as they went in. The model sees a placeholder for each."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

import regex

from dhyan_model.text.settings import TextSettings


class Kind(IntEnum):
    """All that the model is told about a span. The values are part of the bundle format."""

    NUMBER = 0
    ONE = 1  # apart from other numbers, since the noun after it is singular
    TEXT = 2
    EMOJI = 3


class Protected(NamedTuple):
    start: int
    end: int
    kind: Kind
    text: str  # what the translation holds in its place


_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
_PATTERN = r"""
    (?P<text>
        (?i: \b (?: https?:// | ftp:// | www\. ) ) [^\s<>"।]* [^\s<>"।.,;:!?')\]]
      | (?<![\w.+-]) [a-zA-Z0-9._+-]++ @ [a-zA-Z0-9-]+ (?: \.[a-zA-Z0-9-]+ )+
      | (?<!\w) [@#] \w++
      | \$? \{\{ [^{}\n]{0,80} \}\} | \$? \{ [^{}\s]{0,80} \} | % (?:\d\$ | \(\w+\))? [sdf] \b
      | (?<![\w-]) (?: [A-Z]++ -? | [a-z]++ ) \d [a-zA-Z0-9]*+ (?: [-_/] [A-Z0-9]++ )*
      | FOREIGN \X (?: [ ]? FOREIGN \X )*
    )
  | (?P<emoji> (?: (?= [\p{Extended_Pictographic}\p{Regional_Indicator}] | .\ufe0f?\u20e3 ) \X )+ )
  | (?P<number>
        \p{Sc}? \d++ (?: [.,:/-] \d++ )*+ (?: % | (?i: st|nd|rd|th|am|pm ) \b | [A-Z][A-Z0-9]*+ \b )?
    )
"""


def find_protected(text: str, settings: TextSettings) -> list[Protected]:
    """The protected spans of `text`, ordered and disjoint."""
    spans = []
    for match in _pattern(settings.scripts).finditer(text):
        found = match[0]
        if match.lastgroup == "number":
            found = found.translate(_DIGITS)
            kind = Kind.ONE if found == "1" else Kind.NUMBER
        else:
            kind = Kind.TEXT if match.lastgroup == "text" else Kind.EMOJI
        spans.append(Protected(*match.span(), kind, found))
    return spans


@cache
def _pattern(scripts: tuple[str, ...]) -> regex.Pattern[str]:
    known = "".join(rf"\p{{Script={script}}}" for script in (*scripts, "Common"))
    return regex.compile(_PATTERN.replace("FOREIGN", rf"(?=\p{{L}})(?![{known}])"), regex.VERBOSE)
