"""Tab-separated files as people save them."""

import re
from collections.abc import Iterator
from pathlib import Path

from dhyan_model.errors import ModelError

_LINE_BREAK = re.compile(r"\r\n?|\n")
_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]*"")+[^"]*)"')
_COLUMN_NAME = re.compile(
    r"(source|src|input|original|target|tgt|trg|output|translation|reference|ref|text|sentence"
    r"|hindi|hinglish|english|german|french|spanish|devanagari|latin|count|hi|hin|en|eng|de|fr|es)"
    r"([ _-]?(text|sentence|\d))?",
    re.IGNORECASE,
)


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ModelError(f"{path}:{line}: not {encoding} text; name its --encoding") from error
    except LookupError as error:
        raise ModelError(f"{path}: unknown encoding {encoding!r}") from error


def read_rows(path: Path, encoding: str, columns: int = 2) -> Iterator[tuple[int, list[str]]]:
    """Yields line numbers and cells. Skips blank lines, and a first row of column names."""
    first = True
    for number, line in enumerate(_LINE_BREAK.split(read_text(path, encoding)), start=1):
        if "\0" in line:
            raise ModelError(f"{path}:{number}: NUL characters; if UTF-16, name its --encoding")
        if not line.strip():
            continue
        cells = [_unquote(cell.strip()) for cell in line.rstrip().split("\t")]
        if len(cells) != columns or not all(cells):
            raise ModelError(
                f"{path}:{number}: expected {columns} tab-separated cells with text,"
                f" found {sum(map(bool, cells))} in {len(cells)} column(s)"
            )
        if not (first and all(map(_COLUMN_NAME.fullmatch, cells))):
            yield number, cells
        first = False


def read_pairs(path: Path, encoding: str, reverse: bool = False) -> list[tuple[str, str]]:
    pairs = [(b, a) if reverse else (a, b) for _, (a, b) in read_rows(path, encoding)]
    if not pairs:
        raise ModelError(f"{path} has no pairs")
    return pairs


def _unquote(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
