"""A private server in a child process."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dhyan_client.errors import UnavailableError

# -P keeps files in the working directory from shadowing the server's imports.
_COMMAND = [sys.executable, "-P", "-m", "dhyan_server"]
_PRIVATE = ["--listen=127.0.0.1:0", "--metrics-listen=off", "--drain-delay=0", "--exit-with-stdin"]
# These describe the front door of a deployed server, which a private one does not share.
_NOT_INHERITED = ("DHYAN_TLS_", "DHYAN_TOKEN_", "DHYAN_HEALTH_")
_STOP_SECONDS = 10


@contextmanager
def local_server(*bundles: Path | str) -> Iterator[str]:
    """Serves the bundles, or else the shipped model, on a free loopback port; gives the address.

    The server watches its standard input, so it stops even if this process is killed.
    """
    with (
        tempfile.TemporaryFile("a+", errors="replace") as log,
        subprocess.Popen(
            [*_COMMAND, *_PRIVATE, *(f"--model={bundle}" for bundle in bundles)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)},
            # Ctrl-C is for the caller, who may be a notebook that goes on using the server.
            start_new_session=True,
        ) as server,
    ):
        assert server.stdin is not None
        assert server.stdout is not None
        try:
            ready = server.stdout.readline()
            if not ready:
                status = f"exit status {server.wait()}"
                log.seek(0)
                cause = (log.read().strip() or status).splitlines()[-1].removeprefix("Error: ")
                raise UnavailableError(f"the local server did not start: {cause}")
            yield json.loads(ready)["listen"]
        finally:
            server.stdin.close()
            try:
                server.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                server.kill()
