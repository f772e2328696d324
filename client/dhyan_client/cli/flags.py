"""Flags that several commands share, and a way to gather flags into one argument."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def gathered(name: str, build: Callable[..., object], *flags: Decorator) -> Decorator:
    """Adds `flags` to a command, which gets what `build` makes of their values as `name`."""
    parameters = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**values: object) -> object:
            own = {key: values.pop(key) for key in parameters if key in values}
            return command(**values, **{name: build(**own)})

        decorated: Command = gather
        for flag in reversed(flags):
            decorated = flag(decorated)
        return decorated

    return decorate


def encoding_name(name: str) -> str:
    try:
        "\n".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not a text encoding") from None
    return name


encoding = click.option(
    "--encoding",
    default="utf-8",
    metavar="NAME",
    type=encoding_name,
    help="Of the input, such as utf-16. Output is always UTF-8.",
)
header = click.option(
    "--header/--no-header",
    default=None,
    help="Whether the first row names the columns.  [default: if it has usual names]",
)
model = click.option("--model", default="", metavar="NAME", help="Which of the server's models.")


def output_format(*others: str) -> Decorator:
    choices = click.Choice(["text", "jsonl", *others])
    return click.option("--format", "form", type=choices, default="text", show_default=True)
