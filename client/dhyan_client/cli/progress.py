"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Result = TypeVar("_Result")


def counted(results: Iterable[_Result], total: int | None) -> Iterator[_Result]:
    if not sys.stderr.isatty():
        yield from results
        return

    from rich import progress  # slow to import, and most runs are scripts
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("lines"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        redirect_stderr=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=total)
        for result in results:
            yield result
            bar.advance(task)
