"""`dhyan models` and `dhyan health`."""

import click

from dhyan_client.cli import flags, jsonl
from dhyan_client.cli.connection import Connection, connection_flags
from dhyan_client.printable import one_line
from dhyan_client.results import Model


@click.command()
@flags.output_format()
@connection_flags
def models(form: str, connection: Connection) -> None:
    """List the models being served, the default first."""
    with connection.open() as client:
        served = client.models()
    if form == "jsonl":
        click.echo("".join(map(jsonl.line, served)), nl=False)
    else:
        _print_table(served)


@click.command()
@click.option("--service", default="", metavar="NAME", help="Such as readiness or liveness.")
@connection_flags
def health(service: str, connection: Connection) -> None:
    """Print SERVING, or else fail."""
    with connection.open() as client:
        if not client.health(service):
            raise click.ClickException(f"{connection.server} is NOT_SERVING")
    click.echo("SERVING")


def _print_table(served: list[Model]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("NAME", "VERSION", "LANGUAGES", "PROVIDER", "PRECISION", box=None, pad_edge=False)
    for model in served:
        languages = f"{model.source_language} -> {model.target_language}"
        cells = model.name, model.version, languages, model.provider, model.precision
        table.add_row(*map(one_line, cells))
    # Wider than any table, so that no name is cut or wrapped.
    Console(markup=False, emoji=False, width=1000).print(table)
