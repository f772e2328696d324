import os
import signal
import sys
from dataclasses import dataclass

import pytest

from dhyan_client import Client
from dhyan_client.cli import main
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
    on_sigterm = signal.getsignal(signal.SIGTERM)

    def run(server, *arguments):
        where = ["--server", server.address] if server else []
        monkeypatch.setattr(sys, "argv", ["dhyan", *map(str, arguments), *where])
        with pytest.raises(SystemExit) as end:
            main()
        return Run(end.value.code or 0, *capfd.readouterr())

    yield run
    signal.signal(signal.SIGTERM, on_sigterm)
