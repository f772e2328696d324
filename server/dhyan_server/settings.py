"""How a server runs. Each field is a flag, which cli.py describes."""

import socket
from dataclasses import dataclass, field
from pathlib import Path

from dhyan_model.bundle import SHIPPED
from dhyan_server.engine import EngineSettings
from dhyan_server.limits import Limits
from dhyan_server.logs import Level


class SettingError(Exception):
    """A flag names an address or a file that cannot be used. The message is one line."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def check_free(self) -> None:
        """gRPC would not say why it cannot listen."""
        try:
            family, _, _, _, place = socket.getaddrinfo(self.host, self.port)[0]
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind(place)
        except OSError as error:
            raise SettingError(f"cannot listen on {self}: {error.strerror}") from error


@dataclass(frozen=True, kw_only=True)
class Settings:
    models: tuple[Path, ...] = (SHIPPED,)
    engine: EngineSettings = field(default_factory=EngineSettings)
    beam_size: int = 4
    reload_interval: float = 2.0

    listen: Address = Address("127.0.0.1", 50051)
    metrics_listen: Address | None = Address("127.0.0.1", 9464)
    health_listen: Address | None = None
    max_connection_age: float = 0.0

    tls_cert: Path | None = None
    tls_key: Path | None = None
    tls_client_ca: Path | None = None
    token_file: Path | None = None

    limits: Limits = field(default_factory=Limits)
    max_admitted_tokens: int = 50_000
    reader_timeout: float = 300.0
    engine_timeout: float = 20.0

    drain_delay: float = 1.0
    drain_timeout: float = 25.0
    exit_with_stdin: bool = False

    log_level: Level = "info"
    otlp_endpoint: str | None = None

    def __post_init__(self) -> None:
        if bool(self.tls_cert) != bool(self.tls_key) or (self.tls_client_ca and not self.tls_cert):
            raise SettingError("TLS needs both --tls-cert and --tls-key")
        if self.beam_size > (widest := self.limits.max_beam_size):
            raise SettingError(f"--beam-size is {self.beam_size}, but --max-beam-size is {widest}")


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SettingError(f"cannot read {path}: {error.strerror}") from error
