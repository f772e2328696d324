"""Finding a caller's terms in a text, however either of them is spelled."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from dhyan_model.text import Kind, Protected, TextSettings, find_protected, match_key, split_units
from dhyan_server.errors import InvalidArgumentError
from dhyan_server.pipeline.checks import MAX_TERM_CHARACTERS
from dhyan_server.pipeline.options import Pair

_DEVANAGARI = re.compile("[\u0904-\u0939]")
# What writers of one Devanagari word differ in: the nukta, joiners, the nasal's sign, and गये.
_VARIANTS = [
    (re.compile("[\u093c\u200c\u200d]"), ""),
    (re.compile("\u0901|[ङञण]्|न्(?![नयहव])|म्(?=[पफबभ])"), "\u0902"),
    (re.compile("(?<=.)ये"), "ए"),
    (re.compile("(?<=.)यी"), "ई"),
]


class _Word(NamedTuple):
    key: str  # shared by spellings in both scripts, and by some words that differ: कल and काल
    spelling: str  # tells those apart within a script
    devanagari: bool = False


@dataclass
class _Node:
    """Of a trie over keys."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    terms: dict[tuple[_Word, ...], str] = field(default_factory=dict)


class Glossary:
    def __init__(self, entries: Sequence[Pair], settings: TextSettings) -> None:
        self._settings = settings
        self._root = _Node()
        self._target = lru_cache(4096)(self._choose_target)
        for index, (source, target) in enumerate(entries):
            words, _, _ = self._read(source, find_protected(source, settings))
            if not words:
                raise InvalidArgumentError(f"options.glossary[{index}].source is blank")
            node = self._root
            for word in words:
                node = node.children.setdefault(word.key, _Node())
            node.terms.setdefault(words, target)

    def protect(self, text: str, protected: Sequence[Protected]) -> list[Protected]:
        """Adds the terms, leftmost and longest. A term may cover a span, but not a part of one."""
        words, starts, ends = self._read(text, protected)
        known = {span.start: span for span in protected}
        spans = []
        first = 0
        while first < len(words):
            if found := self._longest(words, first):
                last, target = found
                spans.append(Protected(starts[first], ends[last], Kind.TEXT, target))
                first = last
            elif starts[first] in known:
                spans.append(known[starts[first]])
            first += 1
        return spans

    def _longest(self, words: tuple[_Word, ...], first: int) -> tuple[int, str] | None:
        node, found = self._root, None
        for last in range(first, len(words)):
            if words[last].key not in node.children:
                break
            node = node.children[words[last].key]
            if node.terms and (target := self._target(words[first : last + 1])):
                found = last, target
        return found

    def _choose_target(self, words: tuple[_Word, ...]) -> str | None:
        """Of the terms with these words' keys, the one that is spelled most like them."""
        node = self._root
        for word in words:
            node = node.children[word.key]
        best, best_likeness = None, -1
        for term, target in node.terms.items():
            differing = [(a, b) for a, b in zip(term, words, strict=True) if a != b]
            likeness = len(words) - len(differing)
            if likeness > best_likeness and not any(
                a.devanagari and b.devanagari for a, b in differing
            ):
                best, best_likeness = target, likeness
        return best

    def _read(
        self, text: str, protected: Sequence[Protected]
    ) -> tuple[tuple[_Word, ...], list[int], list[int]]:
        words, starts, ends = [], [], []
        for start, end, index in split_units(text, protected):
            written = text[start:end][: MAX_TERM_CHARACTERS + 1]  # no more than can match is cached
            if index is None or (written.isascii() and written.isalpha()):  # iPhone is iphone
                word = _word(written, self._settings)
            else:
                word = _Word(protected[index].text.lower(), protected[index].text)
            if word.key:
                words.append(word)
                starts.append(start)
                ends.append(end)
        return tuple(words), starts, ends


@lru_cache(30_000)
def _word(written: str, settings: TextSettings) -> _Word:
    spelling = unicodedata.normalize("NFD", written).lower()
    for pattern, replacement in _VARIANTS:
        spelling = pattern.sub(replacement, spelling)
    return _Word(match_key(written, settings), spelling, bool(_DEVANAGARI.search(spelling)))
