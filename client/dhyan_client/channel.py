"""How a channel finds its servers, balances, retries and proves who it is."""

import json
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import grpc

from dhyan_client.errors import InvalidRequestError, UnavailableError

DEFAULT_ADDRESS = "127.0.0.1:50051"
DEFAULT_TIMEOUT = 60.0

# Every RPC is free of side effects, so any of them may be sent twice. A server's
# grpc-retry-pushback-ms replaces the backoff. CANCELLED is what a stopping server answers to a
# call that it had not yet picked up; gRPC never retries one that its caller cancelled.
_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": "dhyan.v1.TranslationService"}],
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.1s",
                "maxBackoff": "1s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"],
            },
        }
    ],
}

_ARGUMENTS: dict[str, int | str] = {
    "grpc.service_config": json.dumps(_SERVICE_CONFIG),
    # The server bounds its replies.
    "grpc.max_receive_message_length": -1,
    # A request past this size is never retried, and the default, 256 KiB, is less than a legal one.
    "grpc.per_rpc_retry_buffer_size": 16 << 20,
    # By default a restarted replica can be shunned for two minutes, and a new one unseen for 30 s:
    # long enough for a rolling restart to replace every replica that the channel knows.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.dns_min_time_between_resolutions_ms": 500,
    # A vanished machine closes no connection, so it takes a missed ping to move its calls.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
}


@dataclass(frozen=True, kw_only=True)
class Tls:
    """PEM files. Without `ca` the public roots are trusted; `cert` and `key` make it mutual."""

    ca: Path | str | None = None
    cert: Path | str | None = None
    key: Path | str | None = None
    # The name in the server's certificate, where that is not the host that is dialled.
    server_name: str | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if (self.cert is None) != (self.key is None):
            raise InvalidRequestError("mutual TLS needs both a certificate and its key")
        return grpc.ssl_channel_credentials(_pem(self.ca), _pem(self.key), _pem(self.cert))


class CallSettings(TypedDict):
    """The keyword arguments of a stub's method."""

    timeout: float | None
    metadata: tuple[tuple[str, str], ...]


class Route:
    """What the sync and the asyncio client both need to open a channel and call through it."""

    def __init__(
        self,
        address: str | Sequence[str],
        timeout: float | None,
        tls: Tls | None,
        token: str | None,
    ) -> None:
        self._timeout, self._token = timeout, token
        self.address = self.target = address if isinstance(address, str) else ",".join(address)
        self.credentials = tls.credentials() if tls else None
        arguments = dict(_ARGUMENTS)
        replicas = [replica.strip() for replica in self.address.split(",")]
        if len(replicas) > 1 and not self.address.startswith(("ipv4:", "ipv6:")):
            self.target = _fixed_target(replicas)
            arguments["grpc.default_authority"] = replicas[0]
        if tls and tls.server_name:
            arguments["grpc.default_authority"] = tls.server_name
        # gRPC would send even these through $https_proxy.
        if self.address.startswith(("127.", "localhost:", "[::1]:")):
            arguments["grpc.enable_http_proxy"] = 0
        self.arguments = list(arguments.items())

    def call(self, timeout: float | None, request_id: str | None = None) -> CallSettings:
        bearer = self._token and f"Bearer {self._token}"
        headers = {"authorization": bearer, "x-request-id": request_id}
        metadata = tuple((name, value) for name, value in headers.items() if value)
        for name, value in metadata:
            if not (value.isascii() and value.isprintable()):
                raise InvalidRequestError(f"the {name} header takes one line of printable ASCII")
        return {"timeout": self._timeout if timeout is None else timeout, "metadata": metadata}


def second_call(error: grpc.RpcError, first: CallSettings, started: float) -> CallSettings:
    """gRPC never retries a call whose reply has begun, as when a replica is killed in mid-reply.

    So a unary call that ends UNAVAILABLE goes once more, in the time left. Other errors are raised.
    """
    if error.code() is not grpc.StatusCode.UNAVAILABLE:
        raise error
    if first["timeout"] is None:
        return first
    return {**first, "timeout": first["timeout"] - (time.monotonic() - started)}


def _fixed_target(replicas: Sequence[str]) -> str:
    """gRPC takes a list only as IP addresses of one family, so names are looked up here, once."""
    ipv6 = any(replica.startswith("[") for replica in replicas)
    found = []
    for replica in replicas:
        host, _, port = replica.rpartition(":")
        if not host or not port.isdigit():
            raise InvalidRequestError(f"the address {replica!r} is not HOST:PORT")
        if ipv6 and host.startswith("["):
            found.append(replica)
            continue
        try:
            ip = socket.gethostbyname(host)
        except (OSError, UnicodeError) as error:
            raise UnavailableError(f"cannot look up {host}: {error}") from error
        found.append(f"[::ffff:{ip}]:{port}" if ipv6 else f"{ip}:{port}")
    return ("ipv6:" if ipv6 else "ipv4:") + ",".join(found)


def _pem(path: Path | str | None) -> bytes | None:
    if path is None:
        return None
    content = Path(path).read_bytes()
    if b"-----BEGIN " not in content:
        raise InvalidRequestError(f"{path} is not a PEM file")
    return content
