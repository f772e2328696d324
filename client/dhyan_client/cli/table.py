"""Pairs in a tab-separated file, as people and spreadsheets save it."""

import re
from collections.abc import Iterator

import click

from dhyan_client.cli.reading import Row, Source

# Corpora hold bare quotation marks, so only a doubled one proves that a spreadsheet added them.
_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]*"")+[^"]*)"')
_COLUMN_NAME = re.compile(
    r'"?(source|src|input|original|target|tgt|trg|output|translation|reference|ref|text|sentence'
    r"|term|hindi|hinglish|english|german|french|spanish|hi|hin|en|eng|de|fr|es)"
    r'([ _-]?(text|sentence|term|\d))?"?',
    re.IGNORECASE,
)


def read_pairs(file: Source, header: bool | None = None) -> Iterator[Row]:
    """The first two columns, without blank lines or a header row."""
    columns = 0
    for number, line in enumerate(file.lines(newline=None), start=1):
        if not line.strip():
            continue
        place = f"{file}:{number}"
        cells = [_unquote(cell.strip()) for cell in line.rstrip().split("\t")]
        if len(cells) < 2 or not cells[0] or not cells[1]:
            raise click.ClickException(f"{place}: expected a source, a tab and a target")
        if not columns:
            columns = line.count("\t") + 1
            if header or (header is None and all(map(_COLUMN_NAME.fullmatch, cells[:2]))):
                continue
            if len(cells) > 2 and cells[0].isdigit():
                raise click.ClickException(f"{place}: the first column is a number, not the source")
        if len(cells) > columns:
            raise click.ClickException(
                f"{place}: {len(cells)} columns, but the first row has {columns}"
            )
        yield Row(place, cells[0], cells[1])


def _unquote(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell
