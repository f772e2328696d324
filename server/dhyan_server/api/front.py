"""The gRPC listeners: the service itself, and a plaintext port that has only health."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import grpc
from grpc_health.v1.health import SERVICE_NAME as HEALTH
from grpc_reflection.v1alpha import reflection

from dhyan_server.admission import MAX_THREADS, Admission
from dhyan_server.api.health import Health
from dhyan_server.api.requests import max_request_bytes
from dhyan_server.api.rpc import SERVICE, Desk
from dhyan_server.api.service import Service
from dhyan_server.api.tls import Tls
from dhyan_server.api.tokens import Tokens
from dhyan_server.models import Models
from dhyan_server.settings import Address, SettingError, Settings

if TYPE_CHECKING:
    from dhyan_server.api.tracing import Tracing

# Threads start on demand. With more than admission lets calls hold, some are always free to
# refuse a call.
_THREADS = MAX_THREADS + 64
_HEALTH_THREADS = 8
_GOAWAY_SECONDS = 0.05
_QUIETENING_SECONDS = 0.4
_FOR_EVER = threading.TIMEOUT_MAX
# It is on by default, and lets a second server take the same port in silence.
_NO_PORT_SHARING = ("grpc.so_reuseport", 0)


class Front:
    """Is listening when the constructor returns."""

    def __init__(self, settings: Settings, models: Models, admission: Admission) -> None:
        tokens = Tokens(settings.token_file) if settings.token_file else None
        tls = None
        if settings.tls_cert and settings.tls_key:
            tls = Tls(settings.tls_cert, settings.tls_key, settings.tls_client_ca)
        self.watches = [secret.watch for secret in (tokens, tls) if secret]
        self.health = Health()
        tracing = _tracing(settings.otlp_endpoint) if settings.otlp_endpoint else None
        self._desk = Desk(models, admission, tokens, tracing)

        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "call"), options=_options(settings))
        Service(self._desk, settings.limits).add_to(self._server)
        self.health.add_to(self._server)
        reflection.enable_server_reflection(
            [SERVICE, HEALTH, reflection.SERVICE_NAME], self._server
        )
        self.address = _bind(self._server, settings.listen, tls)

        self.health_address = None
        if settings.health_listen:
            pool = ThreadPoolExecutor(_HEALTH_THREADS, "health")
            self._probes = grpc.server(pool, options=[_NO_PORT_SHARING])
            self.health.add_to(self._probes)
            self.health_address = _bind(self._probes, settings.health_listen, None)
            self._probes.start()
        self._server.start()

    @property
    def open_calls(self) -> int:
        return len(self._desk.open)

    def close(self) -> threading.Event:
        """Sends callers elsewhere, and lets open calls run. The event says that none is left."""
        # gRPC cancels a call that crosses its GOAWAY, and few callers retry that. So new calls are
        # first held, which quietens their callers, and are refused once the GOAWAY has gone out.
        self._desk.closing = True
        time.sleep(_GOAWAY_SECONDS)
        if self.open_calls:
            time.sleep(_QUIETENING_SECONDS)
        stopped = self._server.stop(_FOR_EVER)
        stopped.wait(_GOAWAY_SECONDS)
        self._desk.closed.set()
        return stopped

    def flush(self) -> None:
        if self._desk.tracing:
            self._desk.tracing.flush()


def _tracing(endpoint: str) -> "Tracing":
    try:
        from dhyan_server.api.tracing import Tracing
    except ModuleNotFoundError as error:
        raise SettingError("--otlp-endpoint needs the `otel` extra") from error
    return Tracing(endpoint)


def _options(settings: Settings) -> list[tuple[str, int]]:
    options = [
        _NO_PORT_SHARING,
        # gRPC refuses a larger message as RESOURCE_EXHAUSTED, which invites a retry. Up to here
        # the refusal is ours, and names the limit.
        ("grpc.max_receive_message_length", min(8 * max_request_bytes(settings.limits), 2**31 - 1)),
        # Pings find a caller whose machine is gone, and callers may ping us for the same reason.
        ("grpc.keepalive_time_ms", 60_000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ]
    if settings.max_connection_age:
        # Callers then reconnect, and so find new replicas. Open calls run to their end.
        options.append(("grpc.max_connection_age_ms", round(1000 * settings.max_connection_age)))
    return options


def _bind(server: grpc.Server, address: Address, tls: Tls | None) -> Address:
    address.check_free()
    try:
        if tls:
            return Address(address.host, server.add_secure_port(str(address), tls.credentials()))
        return Address(address.host, server.add_insecure_port(str(address)))
    except RuntimeError as error:
        raise SettingError(f"gRPC cannot listen on {address}") from error
