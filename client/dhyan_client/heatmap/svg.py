"""Grids as one SVG document, flowing like words on a page."""

import math
import unicodedata
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from dhyan_client.heatmap import palette
from dhyan_client.heatmap.grid import END, Grid

_FONTS = (
    "system-ui, 'Segoe UI', 'Noto Sans', 'Noto Sans Devanagari', 'Kohinoor Devanagari', "
    "'Nirmala UI', sans-serif"
)
_PAPER, _EDGE, _INK, _MUTED = "#ffffff", "#e2e0ec", "#1d1b33", "#77748f"
_FONT_SIZE = 15
_PADDING = 28
_GAP = 10
_PAGE_WIDTH = 1000
_LEGEND_WIDTH, _LEGEND_HEIGHT, _LEGEND_STEPS = 160, 10, 20
_SMALLEST_FIGURE = 0.05
# A fainter cell has the background's colour, and leaving it out keeps long sentences' files small.
_SMALLEST_CELL = 0.01
_SLANT = 50


def draw(grids: Sequence[Grid]) -> str:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(root, font_family=_FONTS, font_size=_FONT_SIZE, fill=_INK)
    SubElement(
        root, "title"
    ).text = "Attention: a row for each target word, a column for each source"
    paper = _add(root, "rect", x=0.5, y=0.5, rx=12, fill=_PAPER, stroke=_EDGE)

    x = y = bottom = _PADDING
    right = _PADDING + _LEGEND_WIDTH
    for grid in grids:
        group, labels = _add(root, "g"), _GAP + max(map(_width, grid.target), default=0)
        width, height = _draw_grid(group, grid)
        if x > _PADDING and x + labels + width > _PAGE_WIDTH:
            x, y = _PADDING, bottom + _PADDING
        _set(group, transform=f"translate({x + labels} {y})")
        right, bottom = max(right, x + labels + width), max(bottom, y + height)
        x += labels + width + _PADDING
    _draw_legend(_add(root, "g", transform=f"translate({right - _LEGEND_WIDTH} {bottom + 18})"))

    width, height = right + _PADDING, bottom + 2 * _PADDING
    _set(paper, width=width - 1, height=height - 1)
    _set(root, width=width, height=height, viewBox=f"0 0 {width} {height}")
    return tostring(root, encoding="unicode") + "\n"


def _draw_grid(group: Element, grid: Grid) -> tuple[int, int]:
    """Draws right of and below the origin, but for the row labels. Returns width and height."""
    rows, columns = grid.weights.shape
    widest = max(map(_width, grid.source))
    upright = columns <= 10 and widest <= 80
    cell_width = max(60, widest + _GAP) if upright else 38 if columns <= 24 else 24
    cell_height = 44 if upright else min(cell_width, 32)
    top = _GAP + (_FONT_SIZE if upright else round(widest * math.sin(math.radians(_SLANT))) + _GAP)

    for column, label in enumerate(grid.source):
        x, y = (column + 0.5) * cell_width, top - _GAP
        if upright:
            _label(group, label, x=x, y=y, text_anchor="middle")
        else:
            _label(group, label, transform=f"translate({x + 3:g} {y:g}) rotate(-{_SLANT})")
    for row, label in enumerate(grid.target):
        _label(group, label, x=-_GAP, y=top + (row + 0.5) * cell_height + 5, text_anchor="end")

    cells = _add(group, "g", transform=f"translate(0 {top:g})", font_size=12, text_anchor="middle")
    _draw_cells(cells, grid, cell_width, cell_height)
    overhang = 0 if upright else round(widest * math.cos(math.radians(_SLANT)))
    return columns * cell_width + overhang, top + rows * cell_height


def _draw_cells(group: Element, grid: Grid, width: float, height: float) -> None:
    rows, columns = grid.weights.shape
    size = {"width": columns * width, "height": rows * height}
    _add(group, "rect", rx=6, fill=_hex(palette.fill(0)), **size)
    across = (f"M0 {row * height:g}h{size['width']:g}" for row in range(1, rows))
    down = (f"M{column * width:g} 0v{size['height']:g}" for column in range(1, columns))
    _add(group, "path", d="".join([*across, *down]), stroke=_PAPER, stroke_opacity=0.08)

    for row, column in zip(*(grid.weights >= _SMALLEST_CELL).nonzero(), strict=True):
        weight, x, y = float(grid.weights[row, column]), column * width, row * height
        cell = _add(group, "g", transform=f"translate({x:g} {y:g})")
        SubElement(cell, "title").text = f"{grid.target[row]} ← {grid.source[column]}: {weight:.3f}"
        fill, ink = _hex(palette.fill(weight)), _hex(palette.ink(weight))
        _add(cell, "rect", x=1.5, y=1.5, width=width - 3, height=height - 3, rx=4, fill=fill)
        if weight >= _SMALLEST_FIGURE and width > 30:
            _add(cell, "text", x=width / 2, y=height / 2 + 4, fill=ink).text = f"{weight:.0%}"


def _draw_legend(group: Element) -> None:
    step = _LEGEND_WIDTH / _LEGEND_STEPS
    bar = _add(group, "g", shape_rendering="crispEdges")
    for index in range(_LEGEND_STEPS):
        fill = _hex(palette.fill(index / (_LEGEND_STEPS - 1)))
        _add(bar, "rect", x=index * step, width=step, height=_LEGEND_HEIGHT, fill=fill)
    _set(group, font_size=11, fill=_MUTED)
    for text, share, anchor in ("0", 0, "start"), ("attention", 0.5, "middle"), ("100%", 1, "end"):
        _add(group, "text", x=share * _LEGEND_WIDTH, y=24, text_anchor=anchor).text = text


def _label(group: Element, label: str, **attributes: str | float) -> None:
    _add(group, "text", fill=_MUTED if label == END else _INK, **attributes).text = label


def _width(label: str) -> int:
    """A generous guess in pixels, since the font is the viewer's."""

    def ems(char: str) -> float:
        category = unicodedata.category(char)
        if category in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(char) in "WF":
            return 1.3
        return 0.35 if category == "Mc" else 0.62 if category == "Ll" else 0.75

    return math.ceil(sum(map(ems, label)) * _FONT_SIZE)


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    element = SubElement(parent, tag)
    _set(element, **attributes)
    return element


def _set(element: Element, **attributes: str | float) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else f"{value:g}")


def _hex(colour: palette.Rgb) -> str:
    return "#" + bytes(colour).hex()
