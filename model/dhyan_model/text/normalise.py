"""The form in which the model sees a word, and the way back to the word as it was written."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

import regex
from msgspec import UNSET

from dhyan_model.text.graphemes import GRAPHEME
from dhyan_model.text.protect import LONGEST_WORD
from dhyan_model.text.romanise import romanise
from dhyan_model.text.settings import TextSettings

# NFC is for targets, NFKC for sources, and NFKD for sources that will be romanised.
_Style = Literal["NFC", "NFKC", "NFKD"]

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}\p{Variation_Selector}]")
_NO_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x951, 0x955)])
_DRAWN_OUT = re.compile(r"(.)\1\1")
_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_MARKS = _QUOTES | str.maketrans("।॥|॰–—`", "....--'")
_VOWELS = re.compile("[aeiou]+")
_LONG_VOWEL = re.compile("aa|ee|oo")
_SHORT_VOWELS = {"aa": "a", "ee": "i", "oo": "u"}
# An opening "aa", which typists keep, and common stems whose twin with a short vowel means
# something else: "maarna" kills, "marna" dies. Models are trained on this list, so it stays fixed.
_LONG_STEMS = re.compile(
    "aa|maar(?![cgjkms])|kaat|nikaal|utaar|sudhaar|bigaad|peet|jeet|baadal|(bhaar|kaal)(?=[aei]+$)"
)
_FOLDS = [
    (re.compile(pattern), replacement)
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
        return _map_graphemes(word, "NFKC")
    form = _map_graphemes(word, "NFKD")
    if not form.text.isascii():
        spelled = [part.translate(_NO_ACCENTS) for part in romanise(form.text)]
        ends = [end for part, end in zip(spelled, form.ends, strict=True) for _ in part]
        form = Form("".join(spelled), ends)
    if _DRAWN_OUT.search(form.text):  # "nahiiiii"
        kept = [i for i, char in enumerate(form.text) if form.text[max(0, i - 2) : i] != 2 * char]
        form = Form("".join(form.text[i] for i in kept), [form.ends[i] for i in kept])
    return form


def model_form(word: str, settings: TextSettings) -> Form:
    """The source form, with long vowels folded if the model reads them so.

    Folding merges some words, such as "saamaan" and "samaan", and leaves them to the context. It
    would merge far more of one syllable, such as "kaam" and "kam", so those keep their vowel.
    """
    text, ends = form = source_form(word, settings)
    if settings.fold_vowels is UNSET or len(_VOWELS.findall(text)) < 2:
        return form
    kept = stem.end() if (stem := _LONG_STEMS.match(text)) else 0
    dropped = {vowel.start() for vowel in _LONG_VOWEL.finditer(text, kept)}
    folded = text[:kept] + _LONG_VOWEL.sub(lambda vowel: _SHORT_VOWELS[vowel[0]], text[kept:])
    return Form(folded, [end for i, end in enumerate(ends) if i not in dropped])


def target_form(word: str) -> Form:
    return _map_graphemes(word, "NFC")


def match_key(word: str, settings: TextSettings) -> str:
    """A key that the usual spellings of a word share: चाय, "chaay" and "Chai" give "chai"."""
    key = source_form(word, settings).text
    if settings.romanise:
        for pattern, replacement in _FOLDS:
            key = pattern.sub(replacement, key)
    return key


def _map_graphemes(word: str, style: _Style) -> Form:
    text, end = "", 0
    ends: list[int] = []
    for grapheme in word if word.isascii() else GRAPHEME.findall(word, concurrent=False):
        part = _normalise(grapheme[:LONGEST_WORD], style)  # Unicode's sorting of marks is quadratic
        text += part
        end += len(grapheme)
        ends += [end] * len(part)
    return Form(text, ends)


@lru_cache(4096)
def _normalise(grapheme: str, style: _Style) -> str:
    part = unicodedata.normalize(style, _INVISIBLE.sub("", grapheme))
    part = part if style == "NFC" else part.lower()
    return part.translate(_MARKS if style == "NFKD" else _QUOTES).replace(" ", "")
