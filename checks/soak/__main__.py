"""The soak's command line."""

from pathlib import Path
from statistics import median

import click
from rich import print as show
from rich.table import Table

from checks.soak.run import Soak, soaking
from checks.soak.sentences import everyday
from dhyan_model.bundle import SHIPPED
from dhyan_model.errors import ModelError

_MOST_GROWTH = 1.1


@click.command(context_settings={"show_default": True})
@click.option("--minutes", type=click.FloatRange(min=2), default=10.0)
@click.option("--model", type=Path, default=SHIPPED, show_default="the shipped one")
def main(minutes: float, model: Path) -> None:
    """Starts a server on loopback, ill-treats it, and fails if anything gave way. Needs Linux."""
    try:
        with soaking(model, everyday()) as soak:
            click.echo(f"Soaking {soak.server.address} for {minutes:g} minutes", err=True)
            soak.load(60 * minutes)
            faults = soak.audit()
    except ModelError as error:
        raise click.ClickException(str(error)) from error
    _describe(soak)
    if not faults:
        early, late = soak.memory_floors()
        click.echo(
            f"Memory: a floor of {early:.0f} MB in the second quarter and {late:.0f} in the last; "
            f"median {median(soak.megabytes):.0f}, peak {max(soak.megabytes):.0f}"
        )
        if late > _MOST_GROWTH * early:
            faults.append("memory grew")
    if faults:
        raise click.ClickException("\n  ".join(["the soak failed:", *faults]))
    click.echo("No crash, hang or unexpected status; the server's counters equal the callers'.")


def _describe(soak: Soak) -> None:
    outcomes, published = soak.ledger.outcomes, soak.publisher.published
    table = Table("Caller", "Status", "Calls", box=None)
    for (kind, code), count in sorted(outcomes.items()):
        table.add_row(kind, code, f"{count:,}")
    table.add_row("all", "", f"{outcomes.total():,}")
    show(table)
    click.echo(f"Reloads: {published['ok']} sound bundles, {published['failed']} damaged")


main()
