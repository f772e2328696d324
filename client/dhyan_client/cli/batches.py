"""Rows gathered into calls, without ever waiting for input that is slow to come."""

import queue
import threading
from collections.abc import Iterable, Iterator

import click

from dhyan_client.cli.reading import Row
from dhyan_client.results import Limits

# Enough to fill the server's decoding batch, and few enough to keep replies and deadlines small.
_ROWS = 128
_CHARACTERS = 10_000


def batches(rows: Iterable[Row], limits: Limits) -> Iterator[list[Row]]:
    """Yields an empty batch before it waits: the time to show the answers to a typist or a pipe."""
    most = min(_ROWS, limits.max_texts)
    batch: list[Row] = []
    characters = 0
    for row in _read_ahead(rows):
        if row is None:
            yield from [batch, []] if batch else [[]]
            batch, characters = [], 0
            continue
        size = len(row.source) + len(row.target)
        if size > limits.max_characters:
            raise click.ClickException(
                f"{row.place}: {size:,} characters, but the server takes {limits.max_characters:,}"
            )
        is_full = len(batch) == most or characters + size > min(_CHARACTERS, limits.max_characters)
        if batch and is_full:
            yield batch
            batch, characters = [], 0
        batch.append(row)
        characters += size
    if batch:
        yield batch


def _read_ahead(rows: Iterable[Row]) -> Iterator[Row | None]:
    """The rows, read by a thread, and a None whenever the input falls silent."""
    waiting: queue.Queue[Row | Exception] = queue.Queue(_ROWS)

    def read() -> None:
        try:
            for row in rows:
                waiting.put(row)
            raise StopIteration
        except Exception as end:
            waiting.put(end)

    # A daemon, since nothing can interrupt a read of standard input.
    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            item = waiting.get(timeout=0.02)
        except queue.Empty:
            yield None
            item = waiting.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
