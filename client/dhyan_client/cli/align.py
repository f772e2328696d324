"""`dhyan align`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from dhyan_client.cli import decoding, flags, jsonl
from dhyan_client.cli.bulk import in_flight_flag
from dhyan_client.cli.connection import Connection, connection_flags
from dhyan_client.cli.reading import STANDARD, Row, Source
from dhyan_client.cli.report import Report, report_flags
from dhyan_client.cli.table import read_pairs
from dhyan_client.options import Options
from dhyan_client.printable import one_line
from dhyan_client.results import Alignment, Span

_WORD = re.compile(r"\S+")


@click.command()
@click.argument("texts", nargs=-1, metavar="[SOURCE TARGET]...")
@click.option("-i", "--input", "path", type=flags.FILE, help="Pairs: SOURCE, a tab, TARGET.")
@flags.header
@flags.encoding
@report_flags("i-j")
@flags.model
@decoding.option_flags(decoding.length_penalty, decoding.attention, decoding.offset_unit)
@in_flight_flag
@connection_flags
def align(
    texts: tuple[str, ...],
    path: Path | None,
    header: bool | None,
    encoding: str,
    report: Report,
    model: str,
    options: Options,
    in_flight: int,
    connection: Connection,
) -> None:
    """Link the words of pairs from arguments, a file or standard input."""
    if texts and path:
        raise click.UsageError("give SOURCE and TARGET or --input, not both")
    if len(texts) % 2:
        raise click.UsageError("each SOURCE needs a TARGET; a file goes after --input")
    options = report.with_attention(options, needs_links=report.form != "jsonl")
    if report.form != "jsonl":  # the other forms slice the pair as Python does
        options = replace(options, offset_unit=None)
    rows: Iterable[Row]
    if texts:
        pairs = enumerate(zip(texts[::2], texts[1::2], strict=True), start=1)
        rows = [Row(f"pair {number}", *pair) for number, pair in pairs]
    else:
        file = Source(path or STANDARD, encoding)
        rows, total = read_pairs(file, header), file.count(read_pairs(file, header))

    with connection.bulk(model, options, in_flight) as bulk:
        results = bulk.align(rows)
        report.show(results if texts else report.with_progress(results, total), _FORMS[report.form])


def _as_text(result: Alignment) -> str:
    best = result.sentence.best
    lines = [f"{one_line(result.source)} → {one_line(result.target)}  (score {best.score:.3f})"]
    for link in best.links:
        source = result.source[link.source.start : link.source.end]
        target = best.text[link.target.start : link.target.end]
        lines.append(f"  {link.weight:.2f}  {one_line(source)} → {one_line(target)}")
    return "\n".join(lines) + "\n"


def _as_json(result: Alignment) -> str:
    return jsonl.line(jsonl.sentence(result.sentence))


def _as_indices(result: Alignment) -> str:
    """Word i of the source with word j of the target, from 0, split on white space."""
    best = result.sentence.best
    sources, targets = ([w.span() for w in _WORD.finditer(t)] for t in (result.source, best.text))
    indices = {
        (i, j)
        for link in best.links
        for i in _touched(sources, link.source)
        for j in _touched(targets, link.target)
    }
    return " ".join(f"{i}-{j}" for i, j in sorted(indices)) + "\n"


def _touched(words: list[tuple[int, int]], span: Span) -> list[int]:
    return [i for i, (start, end) in enumerate(words) if start < span.end and span.start < end]


_FORMS = {"text": _as_text, "jsonl": _as_json, "i-j": _as_indices}
