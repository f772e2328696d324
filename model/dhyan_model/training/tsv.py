"""Tab-separated files as people save them."""

import re
from collections.abc import Iterator
from pathlib import Path

from dhyan_model.errors import ModelError

_LINE_BREAK = re.compile(r"\r\n?|\n")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_REMEDY = "save it as UTF-8 or, for a file of pairs, name its --encoding"
_TARGET = "target|tgt|trg|output|translation|reference|ref"
_COLUMN_NAME = re.compile(
    rf"({_TARGET}|source|src|input|original|text|sentence|devanagari|latin|count"
    r"|hindi|hinglish|english|german|french|spanish|hi|hin|en|eng|de|fr|es)"
    r"([ _-]?(text|sentence|\d|\([\w -]+\)))?",
    re.IGNORECASE,
)


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ModelError(f"{path}:{line}: not {encoding} text; {_REMEDY}") from error
    except LookupError as error:
        raise ModelError(f"{path}: unknown encoding {encoding!r}") from error


def read_rows(path: Path, encoding: str, columns: int) -> Iterator[tuple[int, list[str]]]:
    """Yields the line number and cells of each row that is not blank."""
    quotes_all = None
    for number, line in enumerate(_LINE_BREAK.split(read_text(path, encoding)), start=1):
        if "\0" in line:
            raise ModelError(f"{path}:{number}: NUL characters, as in UTF-16; {_REMEDY}")
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if quotes_all is None:
            quotes_all = all(map(_QUOTED.fullmatch, cells))
        cells = [_unquote(cell, quotes_all) for cell in cells]
        if len(cells) != columns or not all(cells):
            raise ModelError(
                f"{path}:{number}: expected {columns} tab-separated cells with text,"
                f" found {sum(map(bool, cells))} in {len(cells)} column(s)"
            )
        yield number, cells


def is_header(cells: list[str]) -> bool:
    return all(map(_COLUMN_NAME.fullmatch, cells))


def read_pairs(path: Path, encoding: str, reverse: bool = False) -> list[tuple[str, str]]:
    pairs = [(b, a) if reverse else (a, b) for _, (a, b) in read_rows(path, encoding, 2)]
    if pairs and is_header(list(pairs[0])):
        first, _ = pairs.pop(0)
        if not reverse and re.match(_TARGET, first, re.IGNORECASE):
            raise ModelError(f"{path}: the first column is {first!r}; set reverse = true")
    if not pairs:
        raise ModelError(f"{path} has no pairs")
    return pairs


def _unquote(cell: str, always: bool) -> str:
    """Corpora hold bare quotation marks, so only those that a spreadsheet must have added go."""
    quoted = (always or '""' in cell) and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
