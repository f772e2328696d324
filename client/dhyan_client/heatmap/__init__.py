"""Pictures of attention, for a terminal, a file or a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from dhyan_client.heatmap import svg, terminal
from dhyan_client.heatmap.grid import Grid

__all__ = ["Grid", "Heatmap"]


@dataclass(frozen=True)
class Heatmap:
    """A grid for each sentence. Print it, save its `svg()`, or end a notebook cell with it."""

    grids: tuple[Grid, ...]

    @classmethod
    def join(cls, heatmaps: Iterable[Self]) -> Self:
        return cls(tuple(grid for heatmap in heatmaps for grid in heatmap.grids))

    def text(self, width: int = 100, *, colour: bool = False) -> str:
        """Lines of at most `width` cells: shaded blocks, or with `colour` ANSI backgrounds."""
        return "\n\n".join(terminal.draw(grid, width, colour) for grid in self.grids)

    def svg(self) -> str:
        """A standalone document with no script, style sheet or outside reference."""
        return svg.draw(self.grids)

    def __str__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str | None:
        return self.svg() if self.grids else None
