"""`dhyan-model`. PyTorch is imported only inside commands, so that `--help` needs no extra."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from msgspec.structs import replace
from rich.console import Console
from rich.progress import Progress

from dhyan_model.bundle import SHIPPED
from dhyan_model.errors import ModelError

_PATH = click.Path(path_type=Path)
_POSITIVE = click.FloatRange(min=0, min_open=True)


@click.group()
def main() -> None:
    """Train, export and inspect Dhyan models."""


@main.command()
@click.argument("recipe_file", metavar="RECIPE.toml", type=_PATH)
@click.option("--output", type=_PATH, help="The run's folder.  [default: runs/NAME]")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option("--minutes", type=_POSITIVE, help="Time budget, earlier sittings included.")
@click.option("--init", metavar="BUNDLE", help="Start from this model; 'shipped' is the built-in.")
@click.option("--encoding", help="Of the files that name none.  [default: utf-8]")
def train(
    recipe_file: Path,
    output: Path | None,
    device: str,
    minutes: float | None,
    init: str | None,
    encoding: str | None,
) -> None:
    """Train a model, or resume its run. Prints the best checkpoint's folder."""
    with _one_line_failures():
        from dhyan_model import training

        recipe = training.Recipe.read(recipe_file)
        recipe = replace(
            recipe,
            init=_model_path(init) if init else recipe.init,
            encoding=encoding or recipe.encoding,
            training=replace(recipe.training, minutes=minutes or recipe.training.minutes),
        )
        console = Console(stderr=True, soft_wrap=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            logging.basicConfig(level=logging.WARNING, format="%(message)s")
            logging.getLogger("dhyan_model").setLevel(logging.INFO)
            task = bar.add_task(recipe.name, total=1)
            folder = output or Path("runs", recipe.name)
            best = training.train(
                recipe, folder, device, lambda done: bar.update(task, completed=done)
            )
    click.echo(best)


@main.command()
@click.argument("checkpoint")
@click.argument("bundle", type=_PATH)
@click.option("--card", type=_PATH, help="A model card in Markdown, for the checkpoint's own.")
def export(checkpoint: str, bundle: Path, card: Path | None) -> None:
    """Write CHECKPOINT as a BUNDLE that the server loads, if its graphs agree with PyTorch."""
    with _one_line_failures():
        from dhyan_model import export
        from dhyan_model.training.tsv import read_text

        text = read_text(card, "utf-8") if card else None
        click.echo(export.export(_model_path(checkpoint), bundle, text))


@main.command()
@click.argument("text")
@click.option("--model", default="shipped", show_default=True, help="A checkpoint or a bundle.")
def trace(text: str, model: str) -> None:
    """Print the forward pass on TEXT: scores, weights, context and likeliest next tokens."""
    with _one_line_failures():
        from dhyan_model import checkpoint, trace

        console = Console(highlight=False)
        trace.trace(checkpoint.Checkpoint.load(_model_path(model)), text, console)


def _model_path(name: str) -> Path:
    return SHIPPED if name == "shipped" else Path(name)


@contextmanager
def _one_line_failures() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise click.ClickException(f"{error.name} is missing: install the `train` extra") from error
    except (ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error
