"""Word links from eflomal, for guiding the attention and for telling bad pairs from good."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from dhyan_model.errors import ModelError
from dhyan_model.training.example import Example, Link, Word, bare, hole_links


def add_links(examples: Sequence[Example]) -> None:
    try:
        import eflomal
    except ImportError as error:
        raise ModelError("this recipe needs word links: install the `align` extra") from error

    with tempfile.TemporaryDirectory() as scratch:
        forward, backward = Path(scratch, "forward"), Path(scratch, "backward")
        eflomal.Aligner(n_samplers=1, source_prefix_len=6, target_prefix_len=5).align(
            [_line(example.source) for example in examples],
            [_line(example.target) for example in examples],
            links_filename_fwd=str(forward),
            links_filename_rev=str(backward),
        )
        lines = (path.read_text().splitlines() for path in (forward, backward))
        for example, one, other in zip(examples, *lines, strict=True):
            example.links = _with_holes(example, symmetrise(_parse(one), _parse(other)))


def symmetrise(forward: set[Link], backward: set[Link]) -> set[Link]:
    """The links that both directions found, and those of either that lie next to one."""
    agreed = forward & backward
    near = {(i + di, j + dj) for i, j in agreed for di in (-1, 0, 1) for dj in (-1, 0, 1)}
    return (forward | backward) & near


def linked_share(example: Example) -> float:
    """How much of the less well linked side has a link. Loose translations score low."""
    return min(
        len({i for i, _ in example.links}) / len(example.source),
        len({j for _, j in example.links}) / len(example.target),
    )


def _with_holes(example: Example, links: Iterable[Link]) -> list[Link]:
    """A hole's link is known for certain, and replaces the guesses."""
    return hole_links(example) + sorted((i, j) for i, j in links if bare(example.target[j]))


def _line(words: Sequence[Word]) -> str:
    return " ".join(bare(word).lower() or "0" for word in words)


def _parse(line: str) -> set[Link]:
    return {(int(i), int(j)) for i, j in (link.split("-") for link in line.split())}
