"""Where to cut a sentence that is longer than the model reads well."""

from collections.abc import Iterator
from enum import IntEnum

from dhyan_model.text import Encoded

# In tokens. A sentence is cut at a clause once it is longer than the first, and between any two
# words only when it is longer than the second.
COMFORTABLE = 60
TOLERABLE = 90
SHORTEST = 8


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_JOINING_WORDS = _words(
    "और लेकिन मगर परंतु परन्तु किंतु क्योंकि इसलिए जबकि ताकि तो फिर कि बल्कि हालांकि या"
    " aur lekin magar kyunki kyonki isliye jabki taki toh phir fir"
    " and but because while although so which und aber weil während dass"
)
# Hindi puts the verb last, so these close a clause even where nothing is punctuated.
_CLOSING_WORDS = _words("है हैं हूँ हूं था थी थे थीं होगा होगी चाहिए hai hain hoon hun tha thi")


class _Seam(IntEnum):
    INSIDE_WORD = 0
    SPACE = 1
    WEAK = 2  # a comma or a joining word, either of which may only be part of a list
    VERB = 3
    CLAUSE = 4
    STOP = 5


def clause_starts(text: str, encoded: Encoded, max_tokens: int) -> Iterator[int]:
    """Where the pieces after the first begin. None is needed for a short sentence."""
    count = len(encoded.ids) - 1
    comfortable, tolerable = min(COMFORTABLE, max_tokens - 1), min(TOLERABLE, max_tokens - 1)
    shortest = max(1, min(SHORTEST, comfortable // 2))
    first = 0
    while (left := count - first) > comfortable:
        ideal = first + min(left, comfortable * 4 // 3) // 2
        choices = range(first + shortest, min(first + comfortable, count - shortest) + 1)
        seam, _, first = max((_seam(text, encoded, i), -abs(i - ideal), i) for i in choices)
        if seam <= _Seam.SPACE and left <= tolerable:
            return
        yield encoded.starts[first]


def _seam(text: str, encoded: Encoded, token: int) -> _Seam:
    """How good a place it is, just before a token."""
    end, start = encoded.ends[token - 1], encoded.starts[token]
    if end == start:
        return _Seam.INSIDE_WORD
    before = text[max(0, end - 12) : end].rpartition(" ")[2].lower()
    after = text[start : start + 12].partition(" ")[0].lower()
    if before.endswith((";", ":", "..", "…", "—", "–")):
        return _Seam.STOP
    comma, verb, joining = (
        before.endswith(","),
        before.rstrip(",") in _CLOSING_WORDS,
        after in _JOINING_WORDS,
    )
    if comma + verb + joining > 1:
        return _Seam.CLAUSE
    return _Seam.VERB if verb else _Seam.WEAK if comma or joining else _Seam.SPACE
