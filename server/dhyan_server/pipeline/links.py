"""Hard links between words, from the word-level matrix."""

import numpy as np

from dhyan_server.pipeline.results import Matrix

# The least support at which a target word is linked to its best source word,
TARGET_THRESHOLD = 0.8
# and a source word to its best target word.
SOURCE_THRESHOLD = 0.25


def find_links(attention: Matrix) -> list[tuple[int, int, float]]:
    """Source word, target word and weight, in that order. `attention` has no end row or column."""
    if not attention.size:
        return []
    support = _support(attention)
    links = set()
    for target, source in enumerate(support.argmax(1).tolist()):
        if support.item(target, source) >= TARGET_THRESHOLD:
            links.add((source, target))
    for source, target in enumerate(support.argmax(0).tolist()):
        if support.item(target, source) >= SOURCE_THRESHOLD:
            links.add((source, target))
    return [(source, target, attention.item(target, source)) for source, target in sorted(links)]


def _support(attention: Matrix) -> Matrix:
    """Each weight, times one plus its four diagonal neighbours: phrases stay together."""
    rows, columns = attention.shape
    framed = np.zeros((rows + 2, columns + 2), attention.dtype)
    framed[1:-1, 1:-1] = attention
    above_and_below = framed[:-2] + framed[2:]
    support: Matrix = attention * (1 + above_and_below[:, :-2] + above_and_below[:, 2:])
    return support
