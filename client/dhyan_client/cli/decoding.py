"""The flags that become a request's `Options`."""

from pathlib import Path
from typing import get_args

import click

from dhyan_client.cli import flags
from dhyan_client.cli.reading import Source
from dhyan_client.cli.table import read_pairs
from dhyan_client.options import AttentionLevel, OffsetUnit, Options, Split


def _options(
    beam_size: int | None = None,
    num_hypotheses: int | None = None,
    length_penalty: float | None = None,
    attention: AttentionLevel | None = None,
    offset_unit: OffsetUnit | None = None,
    split: Split | None = None,
    html: bool = False,
    glossary: Path | None = None,
    glossary_encoding: str = "utf-8",
    terms: tuple[str, ...] = (),
    target_prefix: str = "",
) -> Options:
    entries = (
        _read_glossary(Source(glossary, glossary_encoding, "--glossary-encoding"))
        if glossary
        else {}
    )
    return Options(
        beam_size=beam_size,
        num_hypotheses=num_hypotheses,
        length_penalty=length_penalty,
        attention=attention,
        offset_unit=offset_unit,
        split=split,
        format="html" if html else None,
        glossary=entries | dict(map(_term, terms)),
        target_prefix=target_prefix,
    )


def _read_glossary(file: Source) -> dict[str, str]:
    entries: dict[str, str] = {}
    for row in read_pairs(file):
        if entries.setdefault(row.source, row.target) != row.target:
            raise click.ClickException(f"{row.place}: {row.source!r} already has another target")
    return entries


def _term(term: str) -> tuple[str, str]:
    source, equals, target = term.partition("=")
    if not equals:
        raise click.UsageError(f"--term takes SOURCE=TARGET, not {term!r}")
    return source.strip(), target.strip()


def option_flags(*chosen: flags.Decorator) -> flags.Decorator:
    return flags.gathered("options", _options, *chosen)


beam_size = click.option("--beam-size", type=int, metavar="N", help="1 is greedy search.")
num_hypotheses = click.option(
    "--num-hypotheses", type=int, metavar="N", help="Show the N best, at most the beam size."
)
length_penalty = click.option(
    "--length-penalty", type=float, help="A score is divided by its length to this power."
)
attention = click.option(
    "--attention",
    type=click.Choice(get_args(AttentionLevel)),
    help="[default: tokens in jsonl, words in heatmaps]",
)
offset_unit = click.option(
    "--offset-unit", type=click.Choice(get_args(OffsetUnit)), help="Of the offsets in jsonl."
)
split = click.option(
    "--split", type=click.Choice(get_args(Split)), help="With none, each text is one sentence."
)
html = click.option("--html", is_flag=True, help="The texts are HTML.")
glossary = click.option("--glossary", type=flags.FILE, help="Terms: SOURCE, a tab, TARGET.")
glossary_encoding = click.option(
    "--glossary-encoding", type=flags.encoding_name, default="utf-8", metavar="NAME"
)
terms = click.option("--term", "terms", multiple=True, metavar="SOURCE=TARGET", help="One term.")
target_prefix = click.option(
    "--target-prefix", "--prefix", default="", help="How the translation must begin."
)
