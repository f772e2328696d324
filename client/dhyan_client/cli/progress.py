"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(total: int | None, wanted: bool) -> Iterator[Callable[[], None]]:
    """Gives the function that counts one line."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda: None
        return

    from rich import progress as columns  # a tenth of a second that most runs need not pay
    from rich.console import Console

    with columns.Progress(
        columns.BarColumn(),
        columns.MofNCompleteColumn(),
        columns.TextColumn("lines"),
        columns.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)
