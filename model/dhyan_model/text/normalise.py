"""The form in which the model sees a word, and the way back to the word as it was written."""

import unicodedata
from typing import NamedTuple

import regex

from dhyan_model.text.romanise import romanise
from dhyan_model.text.settings import TextSettings

_GRAPHEME = regex.compile(r"\X")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}\p{Variation_Selector}]")
_ACCENT = regex.compile(r"[\u0300-\u036f\u0951-\u0954]")
_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_MARKS = _QUOTES | str.maketrans("।॥|॰–—`", "....--'")
_FOLDS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        ("ee", "i"),
        ("oo", "u"),
        ("w", "v"),
        ("z", "j"),
        ("q", "k"),
        ("ph", "f"),
        (r"(.)\1+", r"\1"),
        (r"(?<=[aeiou])y(?=[ei])", ""),
        (r"ay$", "ai"),
    ]
]


class Form(NamedTuple):
    text: str
    ends: list[int]  # for each character, where its grapheme ends in the written word


def source_form(word: str, settings: TextSettings) -> Form:
    """Lower case and one encoding; with `romanise`, plain Latin letters too."""
    if not settings.romanise:
        return _map_graphemes(word, "NFKC", lower=True, table=_QUOTES)
    decomposed = _map_graphemes(word, "NFKD", lower=True, table=_MARKS)
    chars: list[str] = []
    ends: list[int] = []
    for spelled, end in zip(romanise(decomposed.text), decomposed.ends, strict=True):
        for char in _ACCENT.sub("", spelled):
            if chars[-2:] != [char, char]:  # "nahiiiii"
                chars.append(char)
                ends.append(end)
    return Form("".join(chars), ends)


def target_form(word: str) -> Form:
    return _map_graphemes(word, "NFC", lower=False, table=_QUOTES)


def match_key(word: str, settings: TextSettings) -> str:
    """A key that the usual spellings of a word share: चाय, "chaay" and "Chai" give "chai"."""
    key = source_form(word, settings).text
    if settings.romanise:
        for pattern, replacement in _FOLDS:
            key = pattern.sub(replacement, key)
    return key


def _map_graphemes(word: str, form: str, *, lower: bool, table: dict[int, int]) -> Form:
    parts, ends = [], []
    for grapheme in _GRAPHEME.finditer(word):
        part = unicodedata.normalize(form, _INVISIBLE.sub("", grapheme[0]))  # type: ignore[arg-type]
        part = (part.lower() if lower else part).translate(table).replace(" ", "")
        parts.append(part)
        ends += [grapheme.end()] * len(part)
    return Form("".join(parts), ends)
