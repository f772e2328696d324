"""The flags that say which server to call, and how."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click
from click.core import ParameterSource

from dhyan_client.channel import DEFAULT_ADDRESS, DEFAULT_TIMEOUT, Tls
from dhyan_client.cli import flags
from dhyan_client.cli.bulk import Bulk
from dhyan_client.client import Client
from dhyan_client.local import local_server
from dhyan_client.options import Options


@dataclass(frozen=True)
class Connection:
    server: str
    local: bool
    bundles: tuple[Path, ...]
    timeout: float
    tls: bool
    tls_ca: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    tls_server_name: str | None
    token_file: Path | None

    def __post_init__(self) -> None:
        source = click.get_current_context().get_parameter_source("server")
        if self.is_local and source is ParameterSource.COMMANDLINE:
            raise click.UsageError("--server cannot go with --local or --bundle")

    @property
    def is_local(self) -> bool:
        return self.local or bool(self.bundles)

    @contextmanager
    def open(self) -> Iterator[Client]:
        with ExitStack() as stack:
            if self.is_local:
                address = stack.enter_context(local_server(*self.bundles))
                client = Client(address, timeout=self.timeout)
            else:
                tls, token = self._tls(), self._token()
                client = Client(self.server, timeout=self.timeout, tls=tls, token=token)
            yield stack.enter_context(client)

    @contextmanager
    def bulk(self, model: str, options: Options, in_flight: int) -> Iterator[Bulk]:
        # Nothing restarts a private server, so it is not waited for.
        patience = 0 if self.is_local else self.timeout
        with self.open() as client:
            yield Bulk(client, model, options, in_flight, patience)

    def _tls(self) -> Tls | None:
        tls = Tls(
            ca=self.tls_ca, cert=self.tls_cert, key=self.tls_key, server_name=self.tls_server_name
        )
        return tls if self.tls or tls != Tls() else None

    def _token(self) -> str | None:
        if self.token_file is None:
            return None
        lines = self.token_file.read_text("utf-8-sig", errors="replace").splitlines()
        for line in map(str.strip, lines):
            if line and not line.startswith("#"):
                return line
        raise click.ClickException(f"{self.token_file} holds no token")


def _secret(name: str, description: str) -> flags.Decorator:
    # Not plain DHYAN_*: those name the server's own certificate and tokens.
    variable = "DHYAN_CLIENT_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, type=flags.FILE, envvar=variable, help=description)


connection_flags = flags.gathered(
    "connection",
    Connection,
    click.option(
        "--server",
        default=DEFAULT_ADDRESS,
        envvar="DHYAN_SERVER",
        metavar="HOST:PORT",
        show_default=True,
        help="Or replicas: several with commas, or dns:///NAME:PORT.",
    ),
    click.option("--local", is_flag=True, help="Start a private server for this command."),
    click.option(
        "--bundle",
        "bundles",
        type=click.Path(file_okay=False, exists=True, path_type=Path),
        multiple=True,
        help="As --local, with this bundle for the shipped model.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        show_default=True,
        help="Each call's deadline.",
    ),
    click.option("--tls", is_flag=True, envvar="DHYAN_CLIENT_TLS", help="Use TLS."),
    _secret("--tls-ca", "Use TLS, and trust this authority for the public ones."),
    _secret("--tls-cert", "Use mutual TLS with this certificate."),
    _secret("--tls-key", "That certificate's key."),
    click.option(
        "--tls-server-name",
        envvar="DHYAN_CLIENT_TLS_SERVER_NAME",
        metavar="NAME",
        help="The name in the server's certificate, if not HOST.",
    ),
    _secret("--token-file", "Send the bearer token in this file."),
)
