"""Where the sentences of a line begin and end."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import itemgetter

from dhyan_model.text import Protected

_STOP = re.compile(r"""(?P<marks>[.?!।॥|…][.?!।॥|…]*+)(?P<closers>["'”’»)\]]*+)\s*+""")
_WORD_BEFORE = re.compile(r"(?:([\w\u0900-\u0963]+) ?\. ?)?([\w\u0900-\u0963]*) ?\Z")
_NEXT_INITIAL = re.compile(r"([\u0900-\u0963]+)[.॰]")
_NEXT_LETTER = re.compile(r"m\b|\w ?\.")  # of "p. m" or "z. B."
_LOOK_BACK = 16  # enough for two abbreviations

_ABBREVIATIONS = frozenset(
    "डॉ डा प्रो श्री श्रीमती सुश्री कु पं स्व मो मि रु रू सं नं पृ कि.मी ई.पू"
    " dr mr mrs ms prof shri smt sh pt st sr jr capt col gen lt rs vs approx dept govt pvt"
    " e.g i.e bzw ca nr usw".split()
)
_BEFORE_NUMBERS = frozenset("no p pp fig ch vol jan feb aug sep sept oct nov dec".split())
# English letters as Hindi spells them. Some are words too, and are initials only beside another.
_INITIALS = frozenset("बी डी एफ एच जे एल एम एन क्यू आर एस टी यू वी डब्ल्यू एक्स वाई जेड".split())
_WORDS_OR_INITIALS = _INITIALS | frozenset("ए सी ई जी आई के ओ पी".split())


def sentence_ends(line: str, protected: Sequence[Protected]) -> Iterator[int]:
    """Where to cut a line that has no white space at its ends. Its own end is left out."""
    start = 0
    for stop in _STOP.finditer(line):
        if stop.end() == len(line) or _inside(protected, stop.start()):
            continue
        spaced = line[stop.end() - 1].isspace()
        end = stop.end("closers" if spaced else "marks")  # with no space, a quote may be opening
        if _ends_sentence(line, start, stop, spaced) and not _inside(protected, end - 1):
            yield end
            start = stop.end()


def _inside(protected: Sequence[Protected], position: int) -> bool:
    index = bisect_right(protected, position, key=itemgetter(0))
    return index > 0 and position < protected[index - 1].end


def _ends_sentence(line: str, start: int, stop: re.Match[str], spaced: bool) -> bool:
    marks, following = stop["marks"], line[stop.end()]
    if following in ",;:" or (stop["closers"] and following.islower()):  # "Why?" he asked.
        return False
    if marks.strip(".…"):
        return True
    if marks != ".":
        return following.isupper()
    if not spaced and not "\u0904" <= following <= "\u0939":
        return False
    return not _is_shortened(line, start, stop)


def _is_shortened(line: str, start: int, stop: re.Match[str]) -> bool:
    """Whether a full stop belongs to the word before it."""
    found = _WORD_BEFORE.search(line, max(start, stop.start() - _LOOK_BACK), stop.start())
    assert found
    earlier, word = found[1] or "", found[2]
    if word.isdigit():
        return found.start() == start and not earlier and len(word) <= 3  # of a numbered list
    if _ABBREVIATIONS & {word.lower(), f"{earlier}.{word}".lower()} or word in _INITIALS:
        return True
    if word in _WORDS_OR_INITIALS:
        later = _NEXT_INITIAL.match(line, stop.end())
        return earlier in _WORDS_OR_INITIALS or bool(later and later[1] in _WORDS_OR_INITIALS)
    if word.lower() in _BEFORE_NUMBERS and line[stop.end()].isdigit():
        return True
    # A small letter alone is more often chat for a word: "theek h."
    if len(word) == 1 and word.isascii() and word.isalpha():
        return word.isupper() or len(earlier) == 1 or bool(_NEXT_LETTER.match(line, stop.end()))
    return word == "कि" and line.startswith("मी", stop.end())
