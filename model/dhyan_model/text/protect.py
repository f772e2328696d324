"""Spans that must come out as they went in. The model sees a placeholder for each."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import regex

from dhyan_model.text.graphemes import ONE_GRAPHEME, has_plain_edges, widen_to_graphemes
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


LONGEST_WORD = 60  # code points; what is longer is a key, a blob or a held-down finger

_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
_DOMAINS = "com|org|net|edu|gov|info|biz|io|ai|app|dev|co|in|uk|de|ly|xyz|eu|fr|jp|ru"
_FILES = "pdf|docx?|xlsx?|pptx?|txt|csv|json|xml|html?|png|jpe?g|gif|svg|mp[34]|zip|apk|exe|py|js"
_UNITS = "st|nd|rd|th|am|pm|[kmcg]?[mgb]|m?l|k|x"

# Every rule either has a bounded length or starts only where a run starts, so a search is linear.
_URL_TAIL = r"""(?: [.,;:!?'*|]*+ (?: URL_CHAR++ | \( [^\s()<>]{0,80} \) | \[ \w{0,80} \] ) )"""
_WORD_CHAR = r"[\p{L}\p{M}\u200c\u200d]"
_URL_CHAR = r"""[^\s<>"“”‘’।॥|.,;:!?'*()\[\]\ufffc\p{Extended_Pictographic}]"""
_TEXT_RULES = {
    "url": r"(?<![a-zA-Z]) (?i: [a-z]{2,12}:// | www\. | mailto: ) URL_TAIL++",
    "address": r"(?<![\w.+%-]) [\w.+%-]++ @ [a-zA-Z0-9-]++ (?: \.[a-zA-Z0-9-]++ )*+",
    "domain or file": rf"""(?<![a-zA-Z0-9_.-]) (?: [a-zA-Z0-9_-]++ \. ){{1,8}}
        (?: (?: co | com | org ) \.[a-z]{{2}} | {_DOMAINS} | {_FILES} | [a-z]{{2}} (?= /\w ) ) \b
        (?: (?= [/:]\w | \?\w++= ) URL_TAIL++ )?""",
    "path": r"(?<![^\s(\"']) (?: [~.]{0,2} / (?=[a-zA-Z]) | [A-Z]:\\ ) URL_TAIL++",
    "handle": r"(?<!\w) [@#] \w++ (?: [.-] [a-zA-Z0-9_]++ )*+",
    "variable": r"""[$%#]? \{ (?: [^{}\n]{1,80}+ | \{ [^{}\n]{0,80}+ \} ){0,8}+ \}
        | \$ [a-zA-Z_]\w*+ | <% [^%\n]{1,80}+ %>
        | \[\[ [^\[\]\n]{1,80}+ \]\] | \[ [a-zA-Z_]{2,40}+ \] (?!\()
        | % (?: \d\$ | \(\w{1,80}\) )? [\d.]{0,4} (?: [sdif] \b | @ ) | % [A-Z_]{2,80} %""",
    "markup": r"</? [a-zA-Z] [^<>\n]{0,200}+ > | &\#? [a-zA-Z0-9]{2,8} ; | ` [^`\n]{1,200}+ `",
    "identifier": r"""(?<!\w) (?: _*+ [a-zA-Z0-9]++ (?: _++ [a-zA-Z0-9]++ )++ _*+
        | (?: [a-z] | [A-Z][a-z]++ ) (?: [A-Z][a-z]++ | [A-Z]{2,}+ )++ \b )""",
    "name with a sign": r"\b (?: [A-Z]{1,3} & [A-Z]{1,3} | (?: AB | [A-Z] ) [+#]{1,2} ) (?!\w)",
    "number plate": r"(?<!\w) [A-Z]{2} [ ] \d{1,2} [ ]? [A-Z]{1,3} [ ] \d{4} \b",
    "hexadecimal": r"(?<!\w) 0x [0-9a-fA-F]++ \b",
    "code": r"""(?<![a-zA-Z0-9]) (?! (?i:rs)\d )
        (?: (?: [a-zA-Z]++ - | [A-Z]++ / ){1,4}+ [a-zA-Z]*+ | [a-zA-Z]++
          | [0-9]++ (?! (?i: am|pm ) ) [a-zA-Z]++ ) [0-9] [a-zA-Z0-9]*+
        (?: [-/] (?: [a-zA-Z]++ - ){0,3} [a-zA-Z]*+ [0-9] [a-zA-Z0-9]*+
          | [-/] [A-Z]++ \b | \. [0-9]++ )*+""",
    "other script": r"FOREIGN \X (?: [ ]? FOREIGN \X | [\p{Lm}\u3001-\u303f！，？،؟۔] )*+",
    "endless word": rf"(?<!{_WORD_CHAR}) {_WORD_CHAR}{{{LONGEST_WORD + 1},}}+",
}
_EMOJI_RULES = {
    "emoji": r"(?: (?= [\p{Extended_Pictographic}\p{So}•--\ufffc] | .\ufe0f?\u20e3 ) GRAPHEME )++",
    "emoticon": r"(?<!\S) (?: [:;] '? -? (?: [()]++ | [DPpO/] ) | <3 | : [a-z_]{2,40} : ) (?!\w)",
    "ruler": r"[-.!?–—]{7,}+",
}
_NUMBER_RULES = {
    "telephone": r"(?<!\w) \+ \d{1,3} (?: [ -] \d{2,}+ )++ | \d{4,}+ (?: [ ] \d{4,}+ \b )++",
    "timestamp": r"\d{4}-\d\d-\d\d T \d\d (?: [:.] \d{1,9}+ ){1,3}+ (?: Z | [+-] \d\d :? \d\d )?",
    "amount": rf"""(?: (?<![^\s(]) [-+−] )? (?: \p{{Sc}} [ ]? | \b (?i:rs) \.? [ ]? | (?<!\S) \. )?
        \p{{N}}++ (?: [.,:/–-] \p{{N}}++ )*+
        (?: [%+] (?!\d) | \p{{Sc}} (?!\d) | /- | °[CF]? | (?i: {_UNITS} ) \b
          | -? [A-Z][A-Z0-9]*+ \b (?: [-/] [A-Z0-9]++ \b )*+ )?""",
}
_SIGN_RULES = {"object": r"\ufffc", "signs": r"[\p{Sm}\p{Sc}*^\\_--|]++"}
# Where several rules match at one place, the first wins.
_GROUPS = {
    "text": (Kind.TEXT, _TEXT_RULES),
    "emoji": (Kind.EMOJI, _EMOJI_RULES),
    "number": (Kind.NUMBER, _NUMBER_RULES),
    "sign": (Kind.TEXT, _SIGN_RULES),
}


def find_protected(text: str, settings: TextSettings) -> list[Protected]:
    """The protected spans of `text`: ordered, disjoint, and of whole graphemes."""
    skip_plain_words, rules = _patterns(settings.scripts)
    starts, ends, kinds = [], [], []
    position = 0
    while position < len(text):
        # Giving up the GIL for each match would cost more than the match.
        match = skip_plain_words.match(text, position) or rules.match(
            text, position, concurrent=False
        )
        assert match
        if match.lastgroup:
            starts.append(position)
            ends.append(match.end())
            kinds.append(_GROUPS[match.lastgroup][0])
        position = match.end()
    if not kinds:
        return []
    if not has_plain_edges(text):
        widen_to_graphemes(text, starts, ends)
    spans = zip(starts, ends, kinds, strict=True)
    return [make_protected(text, start, end, kind) for start, end, kind in spans if start < end]


def make_protected(text: str, start: int, end: int, kind: Kind) -> Protected:
    if kind != Kind.NUMBER:
        return Protected(start, end, kind, text[start:end])
    number = text[start:end].translate(_DIGITS)
    return Protected(start, end, Kind.ONE if number == "1" else kind, number)


@cache
def _patterns(scripts: tuple[str, ...]) -> tuple[re.Pattern[str], regex.Pattern[str]]:
    """Most words need no rule, and `re` passes over them several times as fast as `regex`."""
    known = "".join(rf"\p{{Script={script}}}" for script in scripts)
    small_letter = regex.compile(rf"[[{known}]&&[\p{{Ll}}\p{{Lo}}\p{{M}}]]", regex.VERSION1)
    letters = "".join(small_letter.findall("".join(map(chr, range(0x1000)))))
    capital = "[A-Z]?+" if "Latin" in scripts else ""
    part = rf"[{letters}]{{1,{LONGEST_WORD - 1}}}+"
    word = rf"""[("“]?+(?![rR]s\b){capital}{part}(?:[-'’]{part})?+[.,?!।)"”]{{0,3}}+(?:\s++|\Z)"""

    groups = [f"(?P<{name}> {' | '.join(rules.values())} )" for name, (_, rules) in _GROUPS.items()]
    pattern = " | ".join([*groups, rf"[[{known}]&&[\p{{L}}\p{{M}}]]++", "(?s:.)"])
    for name, meaning in [
        ("GRAPHEME", ONE_GRAPHEME),
        ("URL_TAIL", _URL_TAIL),
        ("URL_CHAR", _URL_CHAR),
        ("FOREIGN", rf"(?= [\p{{L}}--[{known}\p{{Script=Common}}]] )"),
    ]:
        pattern = pattern.replace(name, meaning)
    return (
        re.compile(rf"\s++(?:{word})*+|(?:{word})++" if letters else r"\s++"),
        regex.compile(pattern, regex.VERBOSE | regex.VERSION1),
    )
