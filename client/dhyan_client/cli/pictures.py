"""The heatmaps that --heatmap and --svg ask for."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import click

from dhyan_client.cli import flags
from dhyan_client.cli.writing import writing
from dhyan_client.heatmap import Grid, Heatmap
from dhyan_client.options import AttentionLevel, Options

# Past this no viewer copes, and memory would grow with the input.
_SVG_SENTENCES = 100


@dataclass(frozen=True)
class Pictures:
    heatmap: bool
    svg: Path | None

    @property
    def wanted(self) -> bool:
        return self.heatmap or self.svg is not None

    def with_attention(self, options: Options, form: str) -> Options:
        """Asks for no more attention than the output shows."""
        if self.wanted and options.attention == "none":
            raise click.UsageError("--attention none leaves nothing for --heatmap or --svg to draw")
        if form == "jsonl":
            return options
        level: AttentionLevel = (options.attention or "words") if self.wanted else "none"
        return replace(options, attention=level)

    @contextmanager
    def drawing(self, aside: bool) -> Iterator[Callable[[Heatmap], None]]:
        """Gives the function that draws; on standard error if it must stay `aside` of data."""
        stream = sys.stderr if aside else sys.stdout
        colour = _wants_colour(stream.isatty())
        width = shutil.get_terminal_size((100, 24)).columns
        kept: list[Grid] = []

        def draw(heatmap: Heatmap) -> None:
            if self.heatmap and heatmap.grids:
                stream.buffer.write(f"\n{heatmap.text(width, colour=colour)}\n\n".encode())
                stream.buffer.flush()
            if self.svg and len(kept) <= _SVG_SENTENCES:
                kept.extend(heatmap.grids)

        with ExitStack() as stack:
            write = stack.enter_context(writing(self.svg)) if self.svg else None
            yield draw
            if write:
                write(Heatmap(tuple(kept[:_SVG_SENTENCES])).svg())
        if len(kept) > _SVG_SENTENCES:
            click.echo(f"{self.svg} shows only the first {_SVG_SENTENCES} sentences", err=True)


def _wants_colour(is_terminal: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal and os.environ.get("TERM") != "dumb")


picture_flags = flags.gathered(
    "pictures",
    Pictures,
    click.option("--heatmap", is_flag=True, help="Draw the attention in the terminal."),
    click.option("--svg", type=flags.FILE, help="Draw the attention in this file."),
)
