"""Hard links between words, from the word-level matrix."""

from dhyan_server.pipeline.results import Matrix

# The least weight at which a target word is linked to its brightest source word,
TARGET_THRESHOLD = 0.5
# and a source word to its brightest target word.
SOURCE_THRESHOLD = 0.2


def find_links(attention: Matrix) -> list[tuple[int, int, float]]:
    """Source word, target word and weight, in that order. `attention` has no end row or column."""
    if not attention.size:
        return []
    links = set()
    for target, source in enumerate(attention.argmax(1).tolist()):
        if (weight := attention.item(target, source)) >= TARGET_THRESHOLD:
            links.add((source, target, weight))
    for source, target in enumerate(attention.argmax(0).tolist()):
        if (weight := attention.item(target, source)) >= SOURCE_THRESHOLD:
            links.add((source, target, weight))
    return sorted(links)
