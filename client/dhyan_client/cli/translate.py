"""`dhyan translate`."""

from collections.abc import Iterable
from pathlib import Path

import click

from dhyan_client.cli import decoding, flags, jsonl
from dhyan_client.cli.bulk import in_flight_flag
from dhyan_client.cli.connection import Connection, connection_flags
from dhyan_client.cli.reading import STANDARD, Row, Source
from dhyan_client.cli.report import Report, report_flags
from dhyan_client.options import Options
from dhyan_client.printable import one_line
from dhyan_client.results import Translation


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("-i", "--input", "path", type=flags.FILE, help="Translate this file, line for line.")
@click.option(
    "--document/--lines",
    default=None,
    help="Whether the input is one text, or one a line.  [default: a document only with --html]",
)
@flags.encoding
@report_flags()
@flags.model
@decoding.option_flags(
    decoding.html,
    decoding.beam_size,
    decoding.num_hypotheses,
    decoding.length_penalty,
    decoding.glossary,
    decoding.glossary_encoding,
    decoding.terms,
    decoding.target_prefix,
    decoding.split,
    decoding.attention,
    decoding.offset_unit,
)
@in_flight_flag
@connection_flags
def translate(
    texts: tuple[str, ...],
    path: Path | None,
    document: bool | None,
    encoding: str,
    report: Report,
    model: str,
    options: Options,
    in_flight: int,
    connection: Connection,
) -> None:
    """Translate each TEXT, or else --input, or else standard input."""
    if texts and path:
        raise click.UsageError("give TEXT or --input, not both")
    if options.target_prefix and len(texts) != 1:
        raise click.UsageError("--target-prefix needs exactly one TEXT")
    options = report.with_attention(options)
    file = Source(path or STANDARD, encoding)
    by_line = not texts and not (options.format == "html" if document is None else document)
    rows: Iterable[Row]
    if by_line:
        rows, total = file.rows(), file.count(file.lines())
    elif texts:
        rows = [Row(f"argument {number}", text) for number, text in enumerate(texts, start=1)]
    else:
        rows = [Row(str(file), "".join(file.lines()).removesuffix("\n"))]

    def render(result: Translation) -> str:
        if report.form == "jsonl":
            return jsonl.line(jsonl.translation(result))
        text = result.text.replace("\n", " ") if by_line else result.text
        return f"{text}\n{_alternatives(result, options)}"

    with connection.bulk(model, options, in_flight) as bulk:
        results = bulk.translate(rows)
        report.show(report.with_progress(results, total) if by_line else results, render)


def _alternatives(result: Translation, options: Options) -> str:
    """Each sentence's hypotheses with their scores, if more than one was asked for."""
    if (options.num_hypotheses or 1) == 1:
        return ""
    return "".join(
        f"  {rank}. {hypothesis.score:7.3f}  {one_line(hypothesis.text)}\n"
        for sentence in result.sentences
        for rank, hypothesis in enumerate(sentence.hypotheses, start=1)
    )
