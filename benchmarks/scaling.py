"""How time and memory grow with a text: python -m benchmarks.scaling [--model BUNDLE]"""

import time
import tracemalloc
from collections import deque
from collections.abc import Callable
from pathlib import Path
from random import Random

import click
from rich.console import Console
from rich.table import Table

from dhyan_model.bundle import SHIPPED, Bundle
from dhyan_server.engine import Engine, EngineSettings
from dhyan_server.errors import InvalidArgumentError
from dhyan_server.limits import Limits
from dhyan_server.pipeline import Options, Pipeline, TextFormat

_WORDS = "मेरा भाई कल सुबह बाज़ार से नई किताब और फल लेकर घर आया था"
_REPEATS = 2


def _words(random: Random) -> str:
    return " ".join(random.choices(_WORDS.split(), k=random.randint(4, 12)))


def _marked_up(random: Random) -> str:
    tags = ("b", "i", "span")
    words = (f"<{(tag := random.choice(tags))}>{word}</{tag}>" for word in _words(random).split())
    return f"<p>{' '.join(words)}।</p>"


# Each kind of text is made of pieces, and is read in a format.
_KINDS: dict[str, tuple[Callable[[Random], str], TextFormat]] = {
    "prose": (lambda random: _words(random) + "। ", TextFormat.PLAIN),
    "no punctuation": (lambda random: _words(random) + " ", TextFormat.PLAIN),
    "one endless word": (lambda random: _words(random).replace(" ", ""), TextFormat.PLAIN),
    "digits only": (lambda random: f"{random.randrange(1000)} ", TextFormat.PLAIN),
    "dense HTML": (_marked_up, TextFormat.HTML),
}


def _text(piece: Callable[[Random], str], size: int) -> str:
    random, text = Random(0), ""
    while len(text) + len(more := piece(random)) <= size:
        text += more
    return text


def _measure(pipeline: Pipeline, text: str, options: Options) -> tuple[float, float]:
    """CPU milliseconds of all threads, and the peak MB of Python and numpy, for a stream."""

    def stream() -> float:
        started = time.process_time()
        deque(pipeline.translate([text], options).parts(), maxlen=0)
        return time.process_time() - started

    seconds = min(stream() for _ in range(_REPEATS))
    tracemalloc.start()
    stream()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1000 * seconds, peak / 1e6


def _refusal_seconds(pipeline: Pipeline, text: str) -> float:
    started = time.perf_counter()
    try:
        pipeline.translate([text], Options())
    except InvalidArgumentError:
        return time.perf_counter() - started
    raise click.ClickException("a text past the limit was not refused")


@click.command()
@click.option("--model", type=click.Path(exists=True, path_type=Path), default=SHIPPED)
def main(model: Path) -> None:
    """Streams texts of a tenth of the character limit, and of the limit, with greedy search."""
    bundle, limits = Bundle.open(model), Limits()
    engine = Engine(bundle, EngineSettings(threads=1, cache_bytes=0))
    pipeline = Pipeline(bundle, engine, limits, beam_size=1)
    sizes = limits.max_characters // 10, limits.max_characters
    table = Table("Text", *(f"{unit} at {size:,}" for unit in ("ms", "MB") for size in sizes))
    for name, (piece, text_format) in _KINDS.items():
        options = Options(format=text_format)
        times, peaks = zip(
            *(_measure(pipeline, _text(piece, n), options) for n in sizes), strict=True
        )
        table.add_row(name, *(f"{ms:,.0f}" for ms in times), *(f"{mb:.1f}" for mb in peaks))
    refusal = _refusal_seconds(pipeline, "क" * 10 * limits.max_characters)
    table.caption = f"Ten times the limit is refused in {1e6 * refusal:.0f} µs."
    Console().print(table)
    engine.close()


if __name__ == "__main__":
    main()
