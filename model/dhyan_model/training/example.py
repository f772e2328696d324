"""A training pair, as the normalised words that serving would see."""

import sys
from collections.abc import Sequence
from functools import lru_cache

import regex
from msgspec import Struct

from dhyan_model.text import SPACE, Kind, Protected, TextSettings, find_protected, split_units
from dhyan_model.text.normalise import source_form, target_form

STOP = "."
FINAL_MARKS = frozenset(".?!।")


class Hole(Struct, frozen=True, array_like=True, gc=False):
    """A protected span. Its two sides have the same `key`."""

    kind: Kind
    key: int
    spaced: bool = True


# A target word opens with SPACE if white space precedes it. Source words carry no spacing.
Word = str | Hole
Link = tuple[int, int]  # source word, target word


class Example(Struct, array_like=True, gc=False):
    source: list[Word]
    target: list[Word]
    links: list[Link]
    names: list[Link]  # words that are one name, spelled alike on both sides


def parse(source: str, target: str, settings: TextSettings) -> Example | None:
    """None if the sides differ in numbers or other protected spans, which serving never allows."""
    protected = find_protected(source, settings)
    twins = _find_twins(protected, target)
    if twins is None:
        return None
    spans = sorted(twins)
    target_words: list[Word] = []
    for start, end, index in split_units(target, spans):
        spaced = not target_words or target[start - 1].isspace()
        if index is not None:
            target_words.append(Hole(spans[index].kind, twins[spans[index]], spaced))
        elif target[start].isdigit():
            return None
        else:
            target_words.append(_target_word(target[start:end], spaced))
    example = Example(
        source_words(source, protected, settings), [w for w in target_words if w], [], []
    )
    example.links = hole_links(example)
    return example if example.source and example.target else None


def source_words(source: str, protected: Sequence[Protected], settings: TextSettings) -> list[Word]:
    words: list[Word] = [
        _source_word(source[start:end], settings) if key is None else Hole(protected[key].kind, key)
        for start, end, key in split_units(source, protected)
    ]
    return [word for word in words if word]


def hole_links(example: Example) -> list[Link]:
    sources = {word.key: i for i, word in enumerate(example.source) if isinstance(word, Hole)}
    return [(sources[w.key], j) for j, w in enumerate(example.target) if isinstance(w, Hole)]


def bare(word: Word) -> str:
    """A word without its spacing; empty for a hole."""
    return word.removeprefix(SPACE) if isinstance(word, str) else ""


def _find_twins(protected: Sequence[Protected], target: str) -> dict[Protected, int] | None:
    """Where each of the source's spans stands in the target. Longer spans choose first."""
    twins: dict[Protected, int] = {}
    for key, span in sorted(enumerate(protected), key=lambda item: -len(item[1].text)):
        match = regex.search(rf"(?<!\d){regex.escape(span.text)}(?!\d)", target)
        if not match:
            return None
        twins[span._replace(start=match.start(), end=match.end())] = key
        target = target[: match.start()] + "\0" * len(match[0]) + target[match.end() :]
    return twins


@lru_cache(200_000)
def _source_word(word: str, settings: TextSettings) -> str:
    return sys.intern(source_form(word, settings).text)


@lru_cache(200_000)
def _target_word(word: str, spaced: bool) -> str:
    form = target_form(word).text
    return form and SPACE * spaced + form
