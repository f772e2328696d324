"""Finds the names in pairs, so that noise can swap them for others."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from dhyan_model.training.example import Example, bare

_SOUNDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("ph", "f"),
        ("x", "ks"),
        ("c(?=[eiy])", "s"),
        ("[cq]", "k"),
        ("[zg]", "j"),
        ("[aeiouyhwv]", ""),
        (r"(.)\1+", r"\1"),
    ]
]


def mark_names(examples: Sequence[Example]) -> None:
    """A name is nearly always capitalised in the target, and sounds like one source word."""
    counts = Counter(bare(word) for example in examples for word in example.target)
    names = {
        word
        for word, count in counts.items()
        if len(word) > 2 and word.isalpha() and word.istitle() and count > 4 * counts[word.lower()]
    }
    for example in examples:
        for j, word in enumerate(map(bare, example.target)):
            if word in names and (sound := _consonants(word)):
                twins = [i for i, w in enumerate(example.source) if _consonants(bare(w)) == sound]
                if len(twins) == 1 and _vouched(example, twins[0], j, sound):
                    example.names.append((twins[0], j))


def _vouched(example: Example, i: int, j: int, sound: str) -> bool:
    """Two consonants are easily alike by chance, so such a name also needs a link."""
    return len(sound) > 2 or (i, j) in example.links


@lru_cache(200_000)
def _consonants(word: str) -> str:
    word = word.lower()
    for pattern, replacement in _SOUNDS:
        word = pattern.sub(replacement, word)
    return word
