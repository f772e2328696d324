"""How `translate` and `align` show their results: as text or data, and as heatmaps."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import click

from dhyan_client.cli import flags
from dhyan_client.cli.progress import counted
from dhyan_client.cli.reading import STANDARD
from dhyan_client.cli.writing import writing, writing_if
from dhyan_client.heatmap import Grid, Heatmap
from dhyan_client.options import AttentionLevel, Options
from dhyan_client.results import Alignment, Translation

_Result = TypeVar("_Result", Translation, Alignment)

# Past this no viewer copes, and memory would grow with the input.
_SVG_SENTENCES = 100


@dataclass(frozen=True)
class Report:
    output: Path
    form: str
    heatmap: bool
    svg: Path | None

    def with_attention(self, options: Options, needs_links: bool = False) -> Options:
        """Asks for no more attention than is shown."""
        needed = needs_links or self.heatmap or self.svg is not None
        if needed and options.attention == "none":
            raise click.UsageError("--attention none leaves no links or heatmap to show")
        if self.form == "jsonl":
            return options
        level: AttentionLevel = (options.attention or "words") if needed else "none"
        return replace(options, attention=level)

    def with_progress(self, results: Iterable[_Result], total: int | None) -> Iterable[_Result]:
        """A bar is drawn only on a screen that the results leave free."""
        on_screen = self.heatmap or (self.output == STANDARD and sys.stdout.isatty())
        return results if on_screen else counted(results, total)

    def show(self, results: Iterable[_Result], render: Callable[[_Result], str]) -> None:
        grids: list[Grid] = []
        with writing(self.output) as write, writing_if(self.svg) as write_svg:
            for result in results:
                write(render(result))
                if self.heatmap:
                    self._draw(result.heatmap())
                if write_svg and len(grids) <= _SVG_SENTENCES:
                    grids += result.heatmap().grids
            if write_svg:
                write_svg(Heatmap(tuple(grids[:_SVG_SENTENCES])).svg())
        if len(grids) > _SVG_SENTENCES:
            click.echo(f"{self.svg} shows only the first {_SVG_SENTENCES} sentences", err=True)

    def _draw(self, heatmap: Heatmap) -> None:
        if not heatmap.grids:
            return
        stdout_has_data = self.form != "text" and self.output == STANDARD
        stream = sys.stderr if stdout_has_data else sys.stdout
        width = shutil.get_terminal_size((100, 24)).columns
        text = heatmap.text(width, colour=_wants_colour(stream.isatty()))
        stream.buffer.write(f"\n{text}\n\n".encode())
        stream.buffer.flush()


def _wants_colour(is_terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal and os.environ.get("TERM") != "dumb")


def report_flags(*other_formats: str) -> flags.Decorator:
    return flags.gathered(
        "report",
        Report,
        click.option(
            "-o", "--output", type=flags.FILE, default="-", help="Write here, all or nothing."
        ),
        flags.output_format(*other_formats),
        click.option("--heatmap", is_flag=True, help="Draw the attention in the terminal."),
        click.option("--svg", type=flags.FILE, help="Draw the attention in this file."),
    )
