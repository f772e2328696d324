"""The server's certificate. A renewed one serves new connections, with no restart."""

import ssl
from pathlib import Path

import grpc

from dhyan_server.settings import SettingError, read_file
from dhyan_server.watch import Watch, stamp


class Tls:
    """With `client_ca` it is mutual: a caller must show a certificate which that signed."""

    def __init__(self, cert: Path, key: Path, client_ca: Path | None) -> None:
        self._cert, self._key, self._client_ca = cert, key, client_ca
        paths = [path for path in (cert, key, client_ca) if path]
        self.watch = Watch("tls", paths, stamp(paths), self._load)
        self._load()

    def credentials(self) -> grpc.ServerCredentials:
        return grpc.dynamic_ssl_server_credentials(
            self._current, lambda: self._current, self._client_ca is not None
        )

    def _load(self) -> None:
        cert, key = read_file(self._cert), read_file(self._key)
        client_ca = read_file(self._client_ca) if self._client_ca else None
        # gRPC does not say what is wrong with a file, so Python's ssl looks first.
        judge = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            judge.load_cert_chain(self._cert, self._key, password="")
        except OSError as error:
            raise SettingError(
                f"{self._cert} and {self._key} are not a PEM certificate and its unencrypted key"
            ) from error
        if self._client_ca:
            try:
                judge.load_verify_locations(self._client_ca)
            except OSError as error:
                raise SettingError(f"{self._client_ca} is not a PEM certificate") from error
        self._current = grpc.ssl_server_certificate_configuration([(key, cert)], client_ca)
