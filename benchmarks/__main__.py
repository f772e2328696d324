"""The benchmark's command line."""

import os
from importlib.metadata import version
from pathlib import Path
from statistics import mean

import click

from benchmarks.pinned import serving
from benchmarks.run import Run
from benchmarks.workload import read_rows, sample
from dhyan_model.bundle import SHIPPED, Bundle
from dhyan_model.errors import ModelError

_PATH = click.Path(path_type=Path)
_COUNT = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=_PATH)
@click.option("--model", type=_PATH, default=SHIPPED, show_default="the shipped one")
@click.option("--texts", type=_COUNT, default=1000, help="How many lines of FILE to draw.")
@click.option("--rounds", type=_COUNT, default=3, help="Each rate is the median of this many.")
@click.option("--mixed", type=click.IntRange(0), default=100_000, help="Sentences for memory.")
@click.option("--chart", type=_PATH, default="build/latency.png", help="Latency against load.")
def main(file: Path, model: Path, texts: int, rounds: int, mixed: int, chart: Path) -> None:
    """Measures Dhyan and its yardsticks on FILE, and prints Markdown.

    FILE is UTF-8, with a text in each line, and perhaps a tab and a reference. Needs Linux.
    """
    try:
        rows, bundle = read_rows(file), Bundle.open(model)
    except (OSError, UnicodeError, ModelError) as error:
        raise click.ClickException(str(error)) from error
    if not rows:
        raise click.ClickException(f"{file} has no text")
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, cores[2:] or cores[-1:])  # the load keeps off the server's cores
    with serving(model, cores[:1]) as served:
        run = Run(bundle, served, cores[:2], sample(rows, texts), rounds)
        _describe(run, bundle, file)
        run.throughput()
        run.open_loop(run.latency(), chart)
        run.stages()
        if all(len(row) > 1 for row in rows):
            run.quality(rows)
        run.memory(mixed)
    run.targets.print()


def _describe(run: Run, bundle: Bundle, file: Path) -> None:
    sentences, cpu = run.sentences[1], Path("/proc/cpuinfo").read_text()
    name = cpu.partition("model name")[2].partition("\n")[0].strip("\t :")
    packages = ("onnxruntime", "ctranslate2", "torch", "grpcio")
    click.echo(
        f"{len(sentences):,} sentences of {file.name}, with a mean of "
        f"{mean(len(sentence.source_ids) for sentence in sentences):.1f} source and "
        f"{mean(sentence.target_tokens for sentence in sentences):.1f} target tokens. "
        f"Model {bundle.description.name} {bundle.version}. "
        f"{name}, {'with' if 'vnni' in cpu else 'without'} VNNI. "
        f"{', '.join(f'{package} {version(package)}' for package in packages)}.\n\n"
        "CTranslate2 runs a Transformer with random weights: this compares speed only."
    )


main()
