"""Lines of a file or of standard input."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click

STANDARD = Path("-")


@dataclass(frozen=True, slots=True)
class Row:
    """A text, or a pair, with where it stood for the sake of error messages."""

    place: str
    source: str
    target: str = ""


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str
    encoding_flag: str = "--encoding"

    def __str__(self) -> str:
        return "standard input" if self.path == STANDARD else str(self.path)

    def count(self, rows: Iterable[object]) -> int | None:
        """A first pass where a second is possible: it finds a bad line before any work is done."""
        if self.path == STANDARD or (self.path.exists() and not self.path.is_file()):
            return None
        return sum(1 for _ in rows)

    def lines(self, newline: str | None = "\n") -> Iterator[str]:
        """Lines with their ends. As for wc and paste, a stray CR or U+2028 ends none."""
        standard = self.path == STANDARD
        number = 0
        with open(
            sys.stdin.fileno() if standard else self.path,
            encoding=self.encoding,
            newline=newline,
            closefd=not standard,
        ) as file:
            try:
                for number, line in enumerate(file, start=1):
                    # Hindi in UTF-16 passes for UTF-8, but for the NUL in its first line break.
                    if (number, line[-2:]) == (1, "\0\n") or (number, line[0]) == (2, "\0"):
                        raise self._misread(number)
                    yield line.removeprefix("\ufeff")
            except UnicodeDecodeError as error:
                ahead = error.object.count(b"\n", 0, error.start)
                raise self._misread(number + ahead + 1) from error
            except UnicodeError as error:
                raise click.ClickException(f"{self}: {error}") from error

    def rows(self) -> Iterator[Row]:
        for number, line in enumerate(self.lines(), start=1):
            yield Row(f"{self}:{number}", line.rstrip("\r\n"))

    def _misread(self, number: int) -> click.ClickException:
        return click.ClickException(
            f"{self}:{number}: not {self.encoding} text;"
            f" name its encoding, as in {self.encoding_flag} utf-16"
        )
