"""The `dhyan` command."""

import os
import signal
import sys
from typing import NoReturn

import click

from dhyan_client.cli.align import align
from dhyan_client.cli.evaluate import evaluate
from dhyan_client.cli.status import health, models
from dhyan_client.cli.translate import translate
from dhyan_client.errors import DhyanError
from dhyan_client.printable import one_line


@click.group(
    commands=[translate, align, evaluate, models, health],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="dhyan")
def dhyan() -> None:
    """Translate through a Dhyan server, and see the attention behind each word."""


def main() -> NoReturn:
    """Runs a command, and turns any failure into one line and a non-zero status."""
    # gRPC's core would log each failed handshake beside the error that already names it.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # As an exception, SIGTERM too removes an unfinished --output.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        sys.exit(dhyan.main(prog_name="dhyan", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except DhyanError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except click.Abort:
        _fail("interrupted", 128 + signal.SIGINT)


def _fail(cause: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {one_line(cause)}", err=True)
    sys.exit(status)
