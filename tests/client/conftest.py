import os
import signal
import sys
from dataclasses import dataclass

import pytest

from dhyan_client import Client
from dhyan_client.cli import main
from tests.certificates import Authority
from tests.servers import Server


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("DHYAN_") or name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="package")
def toy_server(tiny_bundle):
    with Server("--model", tiny_bundle) as server:
        yield server


@pytest.fixture(scope="package")
def secure_server(tiny_bundle, tmp_path_factory):
    """Wants mutual TLS and a token. Its `folder` has ca.pem, client.pem, client.key and token."""
    folder = tmp_path_factory.mktemp("secrets")
    authority = Authority(folder)
    authority.issue("client")
    cert, key = authority.issue("server")
    (folder / "token").write_text("# for the tests\r\ns3cret\r\n", encoding="utf-8-sig")
    tls = "--tls-cert", cert, "--tls-key", key, "--tls-client-ca", authority.ca
    with Server("--model", tiny_bundle, "--token-file", folder / "token", *tls) as server:
        server.folder = folder
        yield server


@pytest.fixture
def client(toy_server):
    with Client(toy_server.address) as client:
        yield client


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def failure(self):
        """The one line that a failure must be."""
        assert self.status != 0
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def dhyan(monkeypatch, capfd, tmp_path):
    """Runs the command in this process, in an empty folder, against the server given first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRPC_VERBOSITY", "NONE")  # or main() would set it for all later tests
    on_sigterm = signal.getsignal(signal.SIGTERM)

    def run(server, *arguments):
        where = ["--server", server.address] if server else []
        monkeypatch.setattr(sys, "argv", ["dhyan", *map(str, arguments), *where])
        with pytest.raises(SystemExit) as end:
            main()
        return Run(end.value.code or 0, *capfd.readouterr())

    yield run
    signal.signal(signal.SIGTERM, on_sigterm)
