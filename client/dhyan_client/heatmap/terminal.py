"""A grid as lines of text.

Terminals disagree on how wide Devanagari or an emoji is, so no amount of padding lines them up
everywhere. Instead, such a label is only ever put at the end of a line:

              ┌ कल
              │   ┌ सुबह
    tomorrow ███  ·   कल 93%
     morning ░░░ ▓▓▓  सुबह 71%
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence

from dhyan_client.heatmap import palette
from dhyan_client.heatmap.grid import Grid

_SHADES = ((0.75, "█"), (0.5, "▓"), (0.25, "▒"), (0.08, "░"))
_WIDE, _NARROW = 4, 2  # a column's cells, without and with a long sentence
_SMALLEST_FIGURE = 0.05
_FEWEST_COLUMNS = 8


def draw(grid: Grid, width: int, colour: bool) -> str:
    """Picks the roomiest layout that fits, and at worst cuts the columns into panels."""
    lefts, rights = _row_labels(grid)
    margin = len(lefts[0]) if lefts else 0
    room = width - margin - max(map(len, [*rights, *grid.source])) - 1
    count = len(grid.source)

    def rows(columns: range, cells: Sequence[int]) -> Iterator[str]:
        for left, weights, right in zip(lefts, grid.weights, rights, strict=True):
            # A panel leaves out the rows that have nothing to show in it.
            if weights.argmax() not in columns and weights[columns].max() < _SHADES[-1][0]:
                continue
            drawn = (_cell(weights[c], n, colour) for c, n in zip(columns, cells, strict=True))
            yield f"{left}{''.join(drawn)} {right}"

    cells = [max(_WIDE, *map(len, grid.source)) + 1] * count
    if all(map(_has_sure_width, grid.source)) and sum(cells) <= room:
        header = "".join(label.center(cells[0] - 1) + " " for label in grid.source)
        return "\n".join([" " * margin + header.rstrip(), *rows(range(count), cells)])

    cell = _WIDE if count * _WIDE <= room else _NARROW
    panel_count = math.ceil(count / max(room // cell, _FEWEST_COLUMNS))
    size = math.ceil(count / panel_count)
    panels = []
    for start in range(0, count, size):
        columns = range(count)[start : start + size]
        stairs = _stairs([grid.source[c] for c in columns], margin, cell)
        panels.append("\n".join([*stairs, *rows(columns, [cell] * len(columns))]))
    return "\n\n".join(panels)


def _row_labels(grid: Grid) -> tuple[list[str], list[str]]:
    """What stands left and right of each row: its word, and the source word it looked at most."""
    peaks = [f"{grid.source[row.argmax()]} {row.max():.0%}" for row in grid.weights]
    if all(map(_has_sure_width, grid.target)):
        longest = max(map(len, grid.target), default=0)
        return [f"{label:>{longest}} " for label in grid.target], peaks
    named = [f"{label} ← {peak}" for label, peak in zip(grid.target, peaks, strict=True)]
    return [""] * len(named), named


def _stairs(labels: Sequence[str], margin: int, cell: int) -> Iterator[str]:
    indent = " " * (margin + (cell - 1) // 2)
    for index, label in enumerate(labels):
        yield f"{indent}{'│'.ljust(cell) * index}┌ {label}"


def _cell(weight: float, cell: int, colour: bool) -> str:
    if not colour:
        shade = next((block * (cell - 1) for least, block in _SHADES if weight >= least), "·")
        return shade.center(cell - 1) + " "
    figure = f"{weight * 100:.0f}" if weight >= _SMALLEST_FIGURE and cell >= _WIDE else ""
    ink, fill = palette.ansi(weight)
    return f"\x1b[38;5;{ink};48;5;{fill}m{figure.center(cell)}\x1b[0m"


def _has_sure_width(label: str) -> bool:
    """Whether every terminal gives each character one cell: Latin, Greek, Cyrillic and signs."""
    return all(
        (char < "\u0530" or "\u2010" <= char < "\u20c0")
        and unicodedata.category(char)[0] not in "MC"
        for char in label
    )
