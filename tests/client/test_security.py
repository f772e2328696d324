"""The command against a real server that wants mutual TLS and a token."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def flags(secure_server):
    folder = secure_server.folder
    return {
        "--tls-ca": folder / "ca.pem",
        "--tls-cert": folder / "client.pem",
        "--tls-key": folder / "client.key",
        "--token-file": folder / "token",
    }


def translate(dhyan, server, flags):
    return dhyan(server, "translate", "42", *(f"{k}={v}" for k, v in flags.items() if v))


def test_flags_or_variables_get_a_caller_in(dhyan, secure_server, flags, monkeypatch):
    assert translate(dhyan, secure_server, flags | {"--tls-server-name": "localhost"}).out == "42\n"
    for flag, path in flags.items():
        monkeypatch.setenv("DHYAN_CLIENT_" + flag[2:].upper().replace("-", "_"), str(path))
    assert translate(dhyan, secure_server, {}).out == "42\n"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"--token-file": "wrong"}, "token"),
        ({"--token-file": None}, "token"),
        ({"--tls-ca": "wrong"}, "wrong is not a PEM file"),
    ],
)
def test_a_refusal_is_one_line(dhyan, secure_server, flags, change, cause):
    Path("wrong").write_text("guess\n")
    assert cause in translate(dhyan, secure_server, flags | change).failure


def test_an_untrusted_server_is_one_line_without_grpcs_own_logs(secure_server, monkeypatch):
    monkeypatch.delenv("GRPC_VERBOSITY", raising=False)
    command = [sys.executable, "-m", "dhyan_client", "health", "--tls", "--server"]
    run = subprocess.run([*command, secure_server.address], capture_output=True, text=True)
    [line] = run.stderr.splitlines()
    assert "CERTIFICATE_VERIFY_FAILED" in line
