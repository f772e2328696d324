"""`dhyan evaluate`."""

from dataclasses import replace
from pathlib import Path

import click

from dhyan_client.cli import decoding, flags, jsonl
from dhyan_client.cli.bulk import in_flight_flag
from dhyan_client.cli.connection import Connection, connection_flags
from dhyan_client.cli.progress import counted
from dhyan_client.cli.reading import Source
from dhyan_client.cli.table import read_pairs
from dhyan_client.cli.writing import writing_if
from dhyan_client.options import Options


@click.command()
@click.argument("path", type=flags.FILE, metavar="TEST.tsv")
@flags.header
@flags.encoding
@click.option("--lowercase", is_flag=True, help="Score without case.")
@click.option("--no-punctuation", is_flag=True, help="Score without punctuation.")
@click.option("--save-hypotheses", type=flags.FILE, help="Keep the translations, one a line.")
@flags.output_format()
@flags.model
@decoding.option_flags(
    decoding.beam_size,
    decoding.length_penalty,
    decoding.glossary,
    decoding.glossary_encoding,
    decoding.terms,
    decoding.split,
)
@in_flight_flag
@connection_flags
def evaluate(
    path: Path,
    header: bool | None,
    encoding: str,
    lowercase: bool,
    no_punctuation: bool,
    save_hypotheses: Path | None,
    form: str,
    model: str,
    options: Options,
    in_flight: int,
    connection: Connection,
) -> None:
    """Give a server's BLEU and chrF on rows of SOURCE, tab, REFERENCE."""
    from dhyan_client.cli.scores import scores  # sacrebleu would double every command's start-up

    file = Source(path, encoding)
    rows = list(read_pairs(file, header))
    if not rows:
        raise click.ClickException(f"{file} has no pairs")

    with (
        writing_if(save_hypotheses) as save,
        connection.bulk(model, replace(options, attention="none"), in_flight) as bulk,
    ):
        translations = list(counted(bulk.translate(rows), len(rows)))
        hypotheses = [translation.text for translation in translations]
        versions = {(translation.model, translation.model_version) for translation in translations}
        if len(versions) > 1:
            raise click.ClickException("more than one version of the model answered; run it again")
        if save:
            save("".join(text.replace("\n", " ") + "\n" for text in hypotheses))

    [(name, version)] = versions
    results = scores(hypotheses, [row.target for row in rows], lowercase, not no_punctuation)
    if form == "jsonl":
        report = {"model": name, "model_version": version, "pairs": len(rows)}
        click.echo(jsonl.line(report | {k.lower(): v for k, v in results.items()}), nl=False)
    else:
        for metric, result in results.items():
            click.echo(f"{metric} {result.score:6.2f}  {result.signature}")
        click.echo(f"{len(rows):,} pairs, model {name} {version}")
