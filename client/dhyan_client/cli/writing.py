"""Where results go: standard output, or a file that appears only once it is whole."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

import click

from dhyan_client.cli.reading import STANDARD
from dhyan_client.printable import printable

Write = Callable[[str], None]


@contextmanager
def writing(path: Path) -> Iterator[Write]:
    if path == STANDARD:
        yield _writer(sys.stdout)
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("w") as device:
            yield _writer(device)
    else:
        with _whole(path.resolve()) as file:
            yield _writer(file)


def writing_if(path: Path | None) -> AbstractContextManager[Write | None]:
    return writing(path) if path else nullcontext()


def _writer(stream: TextIO) -> Write:
    """Writes UTF-8 whatever the locale: verbatim, but for control characters on a terminal."""
    shown = printable if stream.isatty() else str

    def write(text: str) -> None:
        stream.buffer.write(shown(text).encode())
        stream.buffer.flush()

    return write


@contextmanager
def _whole(path: Path) -> Iterator[TextIO]:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        file = partial.open("w")
    except OSError as error:
        raise click.ClickException(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
