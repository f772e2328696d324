"""Pairs in a tab-separated file, as people and spreadsheets save it."""

import re
from collections.abc import Iterator
from itertools import chain

import click

from dhyan_client.cli.reading import Row, Source

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def _names(names: str) -> re.Pattern[str]:
    suffix = r"text|sentence|term|translation|\d|\([\w -]+\)"
    return re.compile(rf"({names})([ _-]?({suffix}))?", re.IGNORECASE)


_SOURCE = _names("source|src|input|original")
_TARGET = _names("target|tgt|trg|output|translation|reference|ref")
_ANY_COLUMN = _names(
    f"{_SOURCE.pattern}|{_TARGET.pattern}|text|sentence|term|id"
    "|hindi|hinglish|english|german|french|spanish|hi|hin|en|eng|de|fr|es"
)


def read_pairs(file: Source, header: bool | None = None) -> Iterator[Row]:
    """The columns that a header calls source and target, or else the first two."""
    rows = _cells(file)
    place, first = next(rows, ("", []))
    if not first:
        return
    source, target = _find(_SOURCE, first), _find(_TARGET, first)
    if header is False or source is None or target is None:
        source, target = 0, 1
        if header is None:
            names = {cell.lower() for cell in first[:2]}  # "hindi", "Hindi" is a pair
            header = len(names) == 2 and all(map(_ANY_COLUMN.fullmatch, names))
        if len(first) > 2 and first[2] and (first[0].isdigit() or first[0].lower() == "id"):
            raise click.ClickException(f"{place}: the first column is an id, not the source")
        if not header:
            rows = chain([(place, first)], rows)
    for place, cells in rows:
        if any(cells[len(first) :]):
            raise click.ClickException(f"{place}: more columns than the first row's {len(first)}")
        if len(cells) <= max(source, target) or not cells[source] or not cells[target]:
            raise click.ClickException(f"{place}: expected a source, a tab and a target")
        yield Row(place, cells[source], cells[target])


def _find(name: re.Pattern[str], cells: list[str]) -> int | None:
    return next((index for index, cell in enumerate(cells) if name.fullmatch(cell)), None)


def _cells(file: Source) -> Iterator[tuple[str, list[str]]]:
    """The rows that are not blank.

    Corpora hold bare quotation marks, so those around a cell go only where a spreadsheet must have
    added them: if the cell has doubled ones, or if every cell of the first row is quoted.
    """
    quotes_all = None
    for number, line in enumerate(file.lines(newline=None), start=1):
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if quotes_all is None:
            quotes_all = all(map(_QUOTED.fullmatch, cells))
        for index, cell in enumerate(cells):
            if (quotes_all or '""' in cell) and (quoted := _QUOTED.fullmatch(cell)):
                cells[index] = quoted[1].replace('""', '"')
        yield f"{file}:{number}", cells
